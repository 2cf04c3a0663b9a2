package dev.postern.bench.api;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import java.time.Duration;
import java.util.UUID;

/** From a PATCH that refreshes a token to its reply, by when the new token must be in force. */
final class PatchLatency implements Workload {
  @Override
  public void run(Lab lab) {

    Box box = lab.newBox();
    new Latency("PATCH to enforced", lab.effort().calls())
        .selfTimed("REST", () -> refresh(box))
        .report();
    box.delete();
  }

  private static Duration refresh(Box box) {
    var token = UUID.randomUUID();
    String patch =
        """
        {"proxy_config": {"rules": [{"name": "test", "match_hosts": ["%s"], "headers": [
          {"name": "Authorization", "type": "opaque", "value": "Bearer %s"}]}]}}
        """
            .formatted(Origin.WEB.host(), token);
    long start = System.nanoTime();
    box.api().send("PATCH", box.path(), patch).ok();
    long end = System.nanoTime();
    box.run("curl --fail " + Origin.WEB.url("expect?token=" + token)).output();
    return Duration.ofNanos(end - start);
  }
}
