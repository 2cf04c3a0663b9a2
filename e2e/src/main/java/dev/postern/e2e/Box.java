package dev.postern.e2e;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;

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

  public Result python(String script) {
    return run("python3 - <<'END_OF_SCRIPT'\n" + script + "\nEND_OF_SCRIPT");
  }

  /** The HTTP status that curl gets with these arguments, or 0 if it gets none. */
  public int status(String curlArguments) {
    return Integer.parseInt(run("curl -o /dev/null -w '%{http_code}' " + curlArguments).stdout());
  }

  public Api.Reply upload(String path, String text) {
    String form =
        "--edge\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n"
            + text
            + "\r\n--edge--\r\n";
    return api.send(
        "POST", dataplaneUrl + "/upload?path=" + path, "multipart/form-data; boundary=edge", form);
  }

  public String download(String path) {
    return api.get(dataplaneUrl + "/download?path=" + path).ok().body();
  }

  /** The box's own path in the API. */
  public String path() {
    return Api.BOXES + "/" + name;
  }

  public String status() {
    return api.get(path()).ok().json().getString("status");
  }

  /** The first page of its egress log, for this query. */
  public List<JsonObject> events(String query) {
    return api.get(path() + "/egress?" + query).ok().json().getJsonArray("events").stream()
        .map(JsonObject.class::cast)
        .toList();
  }

  public JsonObject explain(String method, String url) {
    return api.send(
            "POST", path() + "/explain", JsonObject.of("url", url, "method", method).encode())
        .ok()
        .json();
  }

  public Api.Reply patch(String proxyConfig) {
    return api.send("PATCH", path(), "{\"proxy_config\": " + proxyConfig + "}");
  }

  public void delete() {
    api.send("DELETE", path(), "").ok();
  }
}
