package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import org.junit.jupiter.api.Test;

/** One sandbox's abuse of the proxy costs another nothing. */
class NeighboursTest extends EndToEnd {
  private static final Buffer CHUNK = Buffer.buffer(new byte[64 << 10]);

  @Test
  void aSandboxThatStallsDownloadsLosesThemBeforeTheNodeRunsOutOfBuffers() {
    internet
        .https("api.test")
        .answer(request -> {
          HttpServerResponse reply = request.response().setChunked(true).exceptionHandler(_ -> {});
          fill(reply.drainHandler(_ -> fill(reply)));
        });
    internet.https("other.test");
    Box greedy = api.boxAuthorizedFor("api.test", "real");
    Box neighbour = api.box();

    // 600 streams that are never given a window hold 1,200 MiB, if nothing stops them.
    greedy
        .python(
            Scripts.HTTP_2
                + """
                import os, time
                held = [H2('api.test') for _ in range(3)]
                for h2 in held:
                    for stream in range(1, 400, 2):
                        h2.headers(stream, True, ':method=GET', ':scheme=https', ':authority=api.test', ':path=/')
                if os.fork() == 0: time.sleep(600)
                """)
        .output();
    String shed = greedy.id() + " lost";
    for (int tries = 0; tries < 300 && !stack.log("proxy-node").contains(shed); tries++) {
      assertThat(neighbour.status("https://other.test")).isEqualTo(200);
    }

    assertThat(stack.log("proxy-node")).contains(shed).doesNotContain("OutOf");
    assertThat(neighbour.status("https://other.test")).isEqualTo(200);
  }

  private static void fill(HttpServerResponse reply) {
    while (!reply.closed() && !reply.writeQueueFull()) {
      reply.write(CHUNK);
    }
  }
}
