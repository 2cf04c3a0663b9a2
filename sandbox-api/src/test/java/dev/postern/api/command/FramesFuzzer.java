package dev.postern.api.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.api.Fuzz;
import dev.postern.api.sandbox.Revision;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.proto.ExecRequest;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A message on a command's WebSocket, as the first and as a later one. */
public final class FramesFuzzer {
  private static final Sandbox BOX =
      new Sandbox() {
        @Override
        public Revision current() {
          return new Revision(new UUID(0, 1), 1, null, null);
        }

        @Override
        public RunConfig runDefaults() {
          return RunConfig.of(Map.of());
        }
      };

  private FramesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Fuzz.accepted(() -> Frames.opening(Fuzz.json(input), BOX)).ifPresent(FramesFuzzer::check);
    Fuzz.accepted(() -> Frames.steering(Fuzz.json(input), ExecRequest.getDefaultInstance()))
        .flatMap(steering -> steering)
        .ifPresent(steering ->
            assertThat(List.of(steering.getResize().getRows(), steering.getResize().getColumns()))
                .allMatch(side -> side >> 16 == 0));
  }

  /** The kernel must be able to take it. */
  private static void check(ExecRequest request) {
    assertThat(
            request.getArgvList()
                + " "
                + request.getEnvMap()
                + request.getWorkDir()
                + request.getUser())
        .doesNotContain("\0");
    assertThat(request.getEnvMap().keySet())
        .noneMatch(name -> name.isEmpty() || name.contains("="));
    assertThat(request.getWorkDir()).matches("(?s)(/.*)?");
    assertThat(request.getTimeoutSeconds()).isNotNegative();
    assertThat(request.getStdoutOffset() | request.getStderrOffset()).isNotNegative();
  }
}
