package dev.postern.bench.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.postern.bench.lab.Origin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class H2loadTest {
  private static final String REPORT =
      """
      TLS Protocol: TLSv1.3
      Cipher: TLS_AES_128_GCM_SHA256
      requests: 1000 total, 1032 started, 1000 done, 1000 succeeded, 0 failed, 0 errored, 0 timeout
      status codes: 1000 2xx, 0 3xx, 0 4xx, 0 5xx
      traffic: 1.12MB (1176000) total, 110.35KB (113000) headers, 1000.00KB (1024000) data
      """;

  @Test
  void aFlawlessRunCounts() {
    assertThat(H2load.goodReplies(REPORT, Origin.SMALL_BYTES)).isEqualTo(1000);
  }

  @ParameterizedTest
  @CsvSource({
    "0 failed, 10 failed",
    "0 4xx, 10 4xx",
    "1000 succeeded, 0 succeeded",
    "(1024000), (1023999)",
    "AES_128_GCM, CHACHA20_POLY1305"
  })
  void aRunWithAFlawDoesNot(String good, String bad) {
    assertThatIllegalStateException()
        .isThrownBy(() -> H2load.goodReplies(REPORT.replace(good, bad), Origin.SMALL_BYTES));
  }
}
