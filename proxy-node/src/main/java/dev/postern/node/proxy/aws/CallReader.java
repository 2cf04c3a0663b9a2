package dev.postern.node.proxy.aws;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.AwsActions;
import dev.postern.policy.Paths;
import dev.postern.policy.Reason;
import io.netty.handler.codec.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds every name that AWS might take for a request's action. */
final class CallReader {
  private static final Pattern FORM =
      Pattern.compile("(?i)(application/x-www-form-urlencoded *(; *charset=\"?utf-8\"?)?)?");
  private static final Pattern DOCUMENT =
      Pattern.compile(
          "(?i)application/(json|x-amz-json-1\\.[01]|cbor|x-amz-cbor-1\\.1|octet-stream)");
  private static final Pattern ACTION = Pattern.compile("(?i)\\W*(action|operation)\\W*");
  private static final Set<String> QUERY_SERVICES = Set.of("iam", "redshift", "sts");
  private static final int MAX_FORM_BYTES = 1 << 20;

  private CallReader() {}

  /** Throws {@link Refused} if the body could name an action in a way that we would miss. */
  static AwsActions.Call read(String service, HttpRequest head, String target, ByteBuffer body) {
    String[] parts = target.split("\\?", 2);
    List<Canonical.Parameter> query = parameters(parts.length == 1 ? "" : parts[1]);
    var names = new ArrayList<>(head.headers().getAll("x-amz-target"));
    Stream.concat(query.stream(), parameters(form(service, head, body)).stream())
        .filter(each -> ACTION.matcher(each.name()).matches())
        .forEach(each -> names.add(each.value()));
    return new AwsActions.Call(
        names,
        Paths.decodeFully(parts[0]),
        query.stream().map(Canonical.Parameter::name).collect(Collectors.toSet()));
  }

  private static List<Canonical.Parameter> parameters(String form) {
    return Canonical.parameters(form.replace(';', '&'));
  }

  private static String form(String service, HttpRequest head, ByteBuffer body) {
    String type = String.join(",", head.headers().getAll(CONTENT_TYPE));
    boolean queryService = QUERY_SERVICES.contains(service);
    if (!body.hasRemaining()
        || (!queryService
            && (DOCUMENT.matcher(type).matches()
                || !type.toLowerCase(Locale.ROOT).contains("form")))) {
      return "";
    }
    if (!FORM.matcher(type).matches()
        || head.headers().contains(CONTENT_ENCODING)
        || body.remaining() > MAX_FORM_BYTES) {
      throw new Refused(
          Reason.CREDENTIAL_ACTION,
          "a call to "
              + service
              + " must be an uncompressed UTF-8 form of at most 1 MiB, so that its action can be checked");
    }
    return ISO_8859_1.decode(body.duplicate()).toString();
  }
}
