package dev.postern.bench;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what h2load prints. */
final class LoadReport {
  static final String CIPHER = "TLS_AES_128_GCM_SHA256";

  private static final Pattern FLAWLESS =
      Pattern.compile(
          "(?s)Cipher: "
              + CIPHER
              + ".* (?<replies>[1-9]\\d*) succeeded, 0 failed, 0 errored, 0 timeout"
              + ".* 2xx, 0 3xx, 0 4xx, 0 5xx"
              + ".*\\((?<bytes>\\d+)\\) data");

  private LoadReport() {}

  /** Fails unless every reply was a success with its whole body, under the agreed cipher. */
  static long goodReplies(String report, long bodyBytes) {
    Matcher match = FLAWLESS.matcher(report);
    if (match.find()) {
      long replies = Long.parseLong(match.group("replies"));
      if (Long.parseLong(match.group("bytes")) >= replies * bodyBytes) {
        return replies;
      }
    }
    throw new IllegalStateException("this run does not count:\n" + report);
  }
}
