package dev.postern.bench.api;

import static com.google.common.base.Preconditions.checkState;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import java.time.Duration;
import java.util.List;

/** Reading a box's egress log, when it is short and when it is full. */
final class Egress implements Workload {
  @Override
  public void run(Lab lab) {
    Box box = lab.newBox();
    for (int requests : List.of(100, 100_000)) {
      box.run(
              "curl -Z --fail -so /dev/null '%s'"
                  .formatted(Origin.WEB.url("small?[1-" + requests + "]")),
              Duration.ofMinutes(5))
          .output();
      new Latency("The log of %,d requests".formatted(requests), lab.effort().calls() / 3)
          .by("the oldest 100", () -> checkState(box.events("page_size=100").size() == 100))
          .by(
              "the newest 100",
              () -> checkState(box.events("page_size=100&sort_order=desc").size() == 100))
          .by("a filter by host", () -> checkState(box.events("host=*.other.test").isEmpty()))
          .by("suggestion", () -> box.api().get(box.path() + "/egress/suggestion").ok())
          .by("explain", () -> box.explain("GET", Origin.WEB.url("small")))
          .report();
    }
    box.delete();
  }
}
