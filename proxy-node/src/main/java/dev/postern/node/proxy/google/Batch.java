package dev.postern.node.proxy.google;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_ENCODING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.CharMatcher;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.GoogleActions;
import dev.postern.policy.Reason;
import io.netty.handler.codec.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A body that names calls of its own: a batch, or a form. */
final class Batch {
  static final int MAX_BYTES = 10 << 20;

  private static final int MAX_CALLS = 2_000;

  /** Of all their paths together. */
  private static final int MAX_PATH_BYTES = 2 << 20;

  private static final Pattern RECODED =
      Pattern.compile("(?i)content-(transfer-)?encoding: *+(?!binary|[78]bit|identity)");
  private static final Pattern CALL =
      Pattern.compile(
          "(?m)^[ \t]*+(?:[A-Za-z]++[ \t]++)?+(?:https?://[^/\\s]*+)?+([\\w.$-]*+/[^?\\s]*+)(\\S*+)");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?im)^authorization(?=: Bearer " + Metadata.TOKEN + ")");

  /** As long as the name that it replaces. */
  private static final byte[] HARMLESS = "x-placeholder".getBytes(US_ASCII);

  private Batch() {}

  /**
   * Throws {@link Refused} unless every call is allowed. Some clients put their token in each part,
   * where it would win over ours, so that header is renamed in the body.
   */
  static void check(HttpRequest head, ByteBuffer body, boolean isForm, GoogleActions actions) {
    String text = ISO_8859_1.decode(body.duplicate()).toString();
    if (head.headers().contains(CONTENT_ENCODING)
        || RECODED.matcher(text).find()
        || text.indexOf(0) >= 0) {
      throw new Refused(
          Reason.CREDENTIAL_ACTION,
          "a batch or a form must be plain text, so that its calls can be checked");
    }
    if (isForm) {
      Refused.ifPresent(actions.checkParameters(text));
      return;
    }
    int calls = 0;
    int bytes = 0;
    for (Matcher call = CALL.matcher(text); call.find(); ) {
      bytes += call.end() - call.start();
      if (++calls > MAX_CALLS || bytes > MAX_PATH_BYTES) {
        throw new Refused(
            Reason.BODY_TOO_LARGE,
            "a batch may have at most " + MAX_CALLS + " calls, with 2 MiB of URLs");
      }
      Refused.ifPresent(
          actions
              .check("/" + CharMatcher.is('/').trimLeadingFrom(call.group(1)), false)
              .or(() -> actions.checkParameters(call.group(2))));
    }
    PLACEHOLDER
        .matcher(text)
        .results()
        .forEach(name -> body.put(body.position() + name.start(), HARMLESS));
  }
}
