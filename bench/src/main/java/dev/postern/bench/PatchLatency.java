package dev.postern.bench;

import dev.postern.e2e.Box;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/** From a PATCH that refreshes a token to its reply, by when the new token must be in force. */
final class PatchLatency implements Workload {
  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    Box box = lab.newBox();
    Latency.report("PATCH to enforced", effort, () -> refresh(box));
    box.delete();
  }

  private static Duration refresh(Box box) {
    var token = UUID.randomUUID();
    String patch =
        """
        {"proxy_config": {"rules": [{"name": "test", "match_hosts": ["%s"], "headers": [
          {"name": "Authorization", "type": "opaque", "value": "Bearer %s"}]}]}}
        """
            .formatted(Lab.ORIGIN, token);
    long start = System.nanoTime();
    box.api().send("PATCH", box.path(), patch).ok();
    long end = System.nanoTime();
    box.run("curl --fail https://%s/expect?token=%s".formatted(Lab.ORIGIN, token)).output();
    return Duration.ofNanos(end - start);
  }
}
