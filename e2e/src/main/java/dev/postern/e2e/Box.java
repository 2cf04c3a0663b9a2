package dev.postern.e2e;

import io.vertx.core.json.JsonObject;
import java.time.Duration;

/** A sandbox. */
public record Box(Api api, String id, String name, String dataplaneUrl) {
  /** Runs a shell command in the box, for a minute at most. */
  public Result run(String command) {
    return run(command, Duration.ofMinutes(1));
  }

  public Result run(String command, Duration timeout) {
    String request = JsonObject.of("command", command, "timeout", timeout.toSeconds()).encode();
    JsonObject reply = api.send("POST", dataplaneUrl + "/execute", request).ok().json();
    return new Result(
        reply.getInteger("exit_code"), reply.getString("stdout"), reply.getString("stderr"));
  }

  /** The box's own path in the API. */
  public String path() {
    return Api.BOXES + "/" + name;
  }

  public String status() {
    return api.get(path()).ok().json().getString("status");
  }

  public void delete() {
    api.send("DELETE", path(), "").ok();
  }
}
