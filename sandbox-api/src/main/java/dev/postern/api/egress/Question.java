package dev.postern.api.egress;

import com.google.common.base.Ascii;
import dev.postern.api.http.Field;
import dev.postern.policy.Destination;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Method;
import dev.postern.proto.ExplainRequest;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the body of an {@code explain}. */
final class Question {
  private static final int MAX_URL_BYTES = 16 << 10;
  private static final int MAX_HEADERS = 100;
  private static final Pattern URL =
      Pattern.compile("([A-Za-z][\\w+.-]*)://(?:[^/?#]*@)?([^/?#@]+)([^#]*)(#.*)?");

  private Question() {}

  static ExplainRequest.Builder read(Field body) {
    body.allowOnly(List.of("url", "method", "headers"));
    var _ = body.get("url").text(MAX_URL_BYTES);
    ExplainRequest.Builder request = body.get("url").parse(Question::url);
    request.setMethod(
        body.get("method").optional(given -> given.parse(Method::parse).toString()).orElse("GET"));
    Field headers = body.get("headers");
    if (headers.keys().size() > MAX_HEADERS) {
      throw headers.invalid("has at most " + MAX_HEADERS + " entries");
    }
    headers
        .keys()
        .forEach(name ->
            request.putHeaders(name.strip(), headers.get(name).text(MAX_URL_BYTES).strip()));
    return request;
  }

  /** An error never quotes the path, the query or a password. */
  private static ExplainRequest.Builder url(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw new InvalidInput(
          "write a whole URL, such as https://example.com/path or tcp://example.com:5432");
    }
    ExplainRequest.Protocol protocol =
        switch (Ascii.toLowerCase(url.group(1))) {
          case "https", "wss" -> ExplainRequest.Protocol.PROTOCOL_HTTPS;
          case "http", "ws" -> ExplainRequest.Protocol.PROTOCOL_HTTP;
          default -> ExplainRequest.Protocol.PROTOCOL_OTHER;
        };
    int usualPort =
        switch (protocol) {
          case PROTOCOL_HTTPS -> Destination.HTTPS;
          case PROTOCOL_HTTP -> Destination.HTTP;
          case PROTOCOL_OTHER, UNRECOGNIZED -> 0;
        };
    Destination destination = Destination.parse(url.group(2), usualPort);
    if (destination.port() == 0) {
      throw new InvalidInput(
          "a URL that is not HTTP needs its port, as in tcp://" + destination.host() + ":5432");
    }
    return ExplainRequest.newBuilder()
        .setProtocol(protocol)
        .setDestination(destination.toString())
        .setTarget((url.group(3).startsWith("/") ? "" : "/") + url.group(3));
  }
}
