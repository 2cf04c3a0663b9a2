package dev.postern.node.sync;

import com.google.common.base.Ascii;
import dev.postern.proto.SandboxReport;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.enterprise.event.Observes;
import java.util.List;

/** How many sandboxes the node has in each state. */
class SandboxMeters {
  void register(
      @Observes io.quarkus.runtime.StartupEvent start,
      MeterRegistry registry,
      Reconciler reconciler) {
    for (String name : List.of("running", "stopped", "failed")) {
      var state = SandboxReport.State.valueOf("STATE_" + Ascii.toUpperCase(name));
      Gauge.builder(
              "postern.sandboxes",
              () -> reconciler.reports().stream().filter(each -> each.getState() == state).count())
          .tag("state", name)
          .register(registry);
    }
  }
}
