package dev.postern.e2e;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unmodified clients make and use snapshots, with a real registry. */
class SdkSnapshotsTest extends SnapshotCalls {
  @ParameterizedTest
  @ValueSource(strings = {"snapshots", "generated", "deepagents"})
  void javaScript(String subject) {
    registry.push("app", "latest", NO_SETTINGS, ImageLayer.shell().file("hello", "hello").gzip());
    registry.push("broken", "latest", NO_SETTINGS, new ImageLayer().file("proc", "").plain());
    registry.serve("public.test", "");
    internet.https("silent.test").answer(_ -> {});

    Clients.javaScript(
        subject + ".js",
        Map.of(
            "IMAGE",
            "public.test/app",
            "BROKEN_IMAGE",
            "public.test/broken",
            "SILENT_IMAGE",
            "silent.test/app",
            "PRIVATE_IMAGE",
            ImageRegistry.HOST + "/app",
            "REGISTRY_USER",
            ImageRegistry.USER,
            "REGISTRY_PASSWORD",
            registry.password));
  }
}
