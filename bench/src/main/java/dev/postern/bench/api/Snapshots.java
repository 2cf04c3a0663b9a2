package dev.postern.bench.api;

import static com.google.common.base.Preconditions.checkState;
import static org.awaitility.Awaitility.await;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Api;
import dev.postern.e2e.Box;
import dev.postern.e2e.Host;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;

/** Capturing files and pulling them as an image, beside {@code cp} and {@code tar}. */
final class Snapshots implements Workload {
  private static final String SNAPSHOTS = "/v2/sandboxes/snapshots";

  @Override
  public void run(Lab lab) {
    lab.serve(Origin.PASSED_THROUGH);
    for (int copies : Trees.COPIES) {
      Box box = lab.newBox();
      Api api = box.api();
      String size = Trees.plant(box, copies);
      String tree = lab.stack().home() + "/node/sandboxes/" + box.id() + "/upper/tree";
      String layer = Lab.script("image.sh", tree, lab.shared("v2/tree"));
      String scratch = lab.world().dir().resolve("scratch").toString();
      var image =
          JsonObject.of(
              "name",
              "pulled",
              "docker_image",
              Origin.PASSED_THROUGH.host() + "/tree",
              "fs_capacity_bytes",
              16L << 30);
      var made = new ArrayDeque<String>();
      new Latency("Snapshots of " + size, copies == 1 ? lab.effort().rounds() : 1)
          .by("cp -a", () -> Host.run("cp", "-a", tree, scratch).output())
          .by(
              "capture",
              () ->
                  made.add(
                      ready(
                          api,
                          api.send("POST", box.path() + "/snapshot", "{\"name\": \"captured\"}"))))
          .selfTimed("create from it", () -> createFrom(api, made.getLast()))
          .by("tar -xzf", () -> Host.run("tar", "-xzf", layer, "-C", scratch).output())
          .by("pull", () -> made.add(ready(api, api.send("POST", SNAPSHOTS, image.encode()))))
          .by("rm -r of two copies", () -> Host.run("rm", "-r", scratch).output())
          .report();
      made.forEach(id -> api.send("DELETE", SNAPSHOTS + "/" + id, "").ok());
      box.delete();
    }
  }

  private static Duration createFrom(Api api, String snapshot) {
    var boxes = new ArrayList<Box>();
    Duration took =
        Latency.time(() -> boxes.add(api.create(JsonObject.of("snapshot_id", snapshot).encode())));
    boxes.getFirst().run("test -f /tree/1/os.py").output();
    boxes.getFirst().delete();
    return took;
  }

  private static String ready(Api api, Api.Reply begun) {
    String id = begun.ok().json().getString("id");
    JsonObject snapshot =
        await()
            .atMost(Duration.ofMinutes(10))
            .pollInterval(Duration.ofMillis(20))
            .until(
                () -> api.get(SNAPSHOTS + "/" + id).ok().json(),
                now -> !now.getString("status").equals("building"));
    checkState(snapshot.getString("status").equals("ready"), "%s", snapshot);
    return id;
  }
}
