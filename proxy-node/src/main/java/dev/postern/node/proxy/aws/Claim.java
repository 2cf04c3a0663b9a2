package dev.postern.node.proxy.aws;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Reason;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a request that was signed with the placeholder asks us to sign.
 *
 * @param target without the parameters of a presigned URL
 * @param signedHeaders lower case
 */
record Claim(Scope scope, String target, Set<String> signedHeaders, boolean presigned) {
  static final String KEY_ID = "POSTERNPLACEHOLDERID";

  private static final Pattern CREDENTIAL =
      Pattern.compile(KEY_ID + "/\\d{8}/([\\w-]{1,64})/([\\w.-]{1,64})/aws4_request");
  private static final Pattern HEADER =
      Pattern.compile(
          SigV4.ALGORITHM
              + " +Credential="
              + CREDENTIAL
              + " *, *SignedHeaders=([^, ]*) *, *Signature=.*");
  private static final Pattern PRESIGNING =
      Pattern.compile(
          "(?i)X-Amz-(Algorithm|Credential|Date|Expires|SignedHeaders|Security-Token|Signature)");
  private static final Pattern PRESIGNING_V2 =
      Pattern.compile("(?i)AWSAccessKeyId|Expires|Signature|X-Amz-Security-Token");
  private static final String NO_V4A =
      "SigV4a, which multi-region endpoints take, is not supported: use a regional endpoint";

  /**
   * Empty for a request with another credential, or none. Throws {@link Refused}.
   *
   * @param region for a URL that was presigned with version 2, which names none
   */
  static Optional<Claim> of(HttpRequest head, Supplier<String> region, Instant now) {
    String authorization = head.headers().get(HttpHeaderNames.AUTHORIZATION);
    if (authorization != null) {
      return authorization.contains(KEY_ID)
          ? Optional.of(inHeader(authorization, head.uri()))
          : Optional.empty();
    }
    int mark = head.uri().indexOf('?');
    if (mark < 0 || head.uri().indexOf(KEY_ID, mark) < 0) {
      return Optional.empty();
    }
    List<Canonical.Parameter> query = Canonical.parameters(head.uri().substring(mark + 1));
    Map<String, String> values = new HashMap<>();
    query.forEach(each -> values.put(each.name(), each.value()));
    String path = head.uri().substring(0, mark);
    if (KEY_ID.equals(values.get("AWSAccessKeyId"))) {
      requireUnexpired(
          () -> Instant.ofEpochSecond(Long.parseLong(values.getOrDefault("Expires", ""))), now);
      return Optional.of(
          new Claim(
              new Scope(region.get(), "s3"), without(PRESIGNING_V2, path, query), Set.of(), true));
    }
    return values.getOrDefault("X-Amz-Credential", "").startsWith(KEY_ID)
        ? Optional.of(inQuery(values, without(PRESIGNING, path, query), now))
        : Optional.empty();
  }

  private static Claim inHeader(String authorization, String target) {
    Matcher parts = HEADER.matcher(authorization);
    if (!parts.matches() || !target.startsWith("/")) {
      throw unreadable(Splitter.on(' ').split(authorization).iterator().next());
    }
    return new Claim(
        new Scope(parts.group(1), parts.group(2)), target, names(parts.group(3)), false);
  }

  private static Claim inQuery(Map<String, String> values, String target, Instant now) {
    String algorithm = values.getOrDefault("X-Amz-Algorithm", "");
    Matcher credential = CREDENTIAL.matcher(values.getOrDefault("X-Amz-Credential", ""));
    if (!algorithm.equals(SigV4.ALGORITHM) || !credential.matches()) {
      throw unreadable(algorithm);
    }
    requireUnexpired(
        () ->
            SigV4.TIME
                .parse(values.getOrDefault("X-Amz-Date", ""), Instant::from)
                .plusSeconds(Long.parseLong(values.getOrDefault("X-Amz-Expires", ""))),
        now);
    return new Claim(
        new Scope(credential.group(1), credential.group(2)),
        target,
        names(values.getOrDefault("X-Amz-SignedHeaders", "")),
        true);
  }

  private static void requireUnexpired(Supplier<Instant> end, Instant now) {
    try {
      if (now.isAfter(end.get())) {
        throw new Refused(Reason.EXPIRED, "the presigned URL has expired");
      }
    } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
      throw new Refused(
          Reason.BAD_REQUEST, "the presigned URL has no date and lifetime that can be read");
    }
  }

  private static Refused unreadable(String algorithm) {
    return switch (algorithm) {
      case "AWS4-ECDSA-P256-SHA256" -> new Refused(Reason.NOT_IMPLEMENTED, NO_V4A);
      case "AWS" ->
          new Refused(
              Reason.NOT_IMPLEMENTED, "signature version 2 is not supported: use version 4");
      default ->
          new Refused(
              Reason.BAD_REQUEST,
              "the request has the placeholder's key id, but no SigV4 signature that can be read");
    };
  }

  private static String without(Pattern names, String path, List<Canonical.Parameter> query) {
    String rest =
        query.stream()
            .filter(each -> !names.matcher(each.name()).matches())
            .map(Canonical.Parameter::sent)
            .collect(Collectors.joining("&"));
    return rest.isEmpty() ? path : path + "?" + rest;
  }

  private static Set<String> names(String list) {
    return new HashSet<>(Splitter.on(';').splitToList(Ascii.toLowerCase(list)));
  }
}
