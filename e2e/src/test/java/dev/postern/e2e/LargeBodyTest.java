package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A body many times the node's memory crosses it whole. */
@Tag("full")
class LargeBodyTest extends EndToEnd {
  private static final long SIZE = 1 << 30;

  @ParameterizedTest
  @CsvSource({"--http1.1, data", "--http2, -"})
  void aGibibyteReachesAnOriginThatIsSlowToStart(String version, String source) {
    Origin origin =
        internet
            .https("api.test", options -> options.setUseAlpn(false))
            .answer(LargeBodyTest::sumLate);
    Box box = api.boxAuthorizedFor("api.test", "real");
    long before = resident();

    Result sums =
        box.run(
            """
            head -c 1000000 /dev/urandom >data; truncate -s %d data; printf end >>data
            python3 -c 'import zlib, functools, sys; print(functools.reduce(lambda sum, part: zlib.crc32(part, sum), iter(lambda: sys.stdin.buffer.read(1 << 20), b""), 0))' <data
            curl -sS %s -H Expect: -T %s https://api.test/up <data
            """
                .formatted(SIZE - 3, version, source),
            Duration.ofMinutes(5));

    assertThat(sums.output().lines().distinct()).hasSize(1);
    assertThat(sums.output().lines()).hasSize(2);
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo("real");
    // Loose, since leak detection fills the heap with its records. The benchmark has the figure.
    assertThat(resident() - before).isLessThan(SIZE / 4);
  }

  private static void sumLate(HttpServerRequest request) {
    var sum = new CRC32();
    request
        .pause()
        .handler(chunk -> sum.update(chunk.getBytes()))
        .endHandler(_ -> request.response().end(Long.toString(sum.getValue())));
    Vertx.currentContext().owner().setTimer(1_000, _ -> request.resume());
  }

  private static long resident() {
    String kibibytes =
        Host.run("ps", "-o", "rss=", Long.toString(stack.pid("proxy-node"))).output();
    return Long.parseLong(kibibytes) << 10;
  }
}
