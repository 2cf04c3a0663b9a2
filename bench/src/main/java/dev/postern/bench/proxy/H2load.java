package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import java.io.File;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Requests from h2load, on connections that are kept alive.
 *
 * @param path a shared file, or another path whose reply is as long as the small one
 */
record H2load(String options, String path) implements Load {
  static final H2load HTTP_1 = new H2load("--h1 --clients=32", "small");
  static final H2load HTTP_2 = new H2load("--clients=4 --max-concurrent-streams=8", "small");

  private static final String CIPHER = "TLS_AES_128_GCM_SHA256";
  private static final Pattern FLAWLESS =
      Pattern.compile(
          "(?s)Cipher: "
              + CIPHER
              + ".* (?<replies>[1-9]\\d*) succeeded, 0 failed, 0 errored, 0 timeout"
              + ".* 2xx, 0 3xx, 0 4xx, 0 5xx"
              + ".*\\((?<bytes>\\d+)\\) data");

  H2load with(String more) {
    return new H2load(options + " " + more, path);
  }

  @Override
  public double apply(Lab lab, Proxy through, int seconds) {
    String report =
        through.run(
            "cd %s && ./ld-linux* --library-path . ./h2load".formatted(lab.world().shared()),
            "--duration=%d --tls13-ciphers=%s %s %s"
                .formatted(
                    seconds, CIPHER, options, through.origin().url(path).replace(":443", "")));
    File file = lab.shared(path).toFile();
    return (double) goodReplies(report, file.exists() ? file.length() : Origin.SMALL_BYTES);
  }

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
