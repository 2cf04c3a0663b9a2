package dev.postern.api.proxyconfig;

import dev.postern.api.http.Field;
import dev.postern.policy.CallbackUrl;
import java.util.List;

/** Reads callbacks, and moves their secrets into {@link Credentials}. */
record CallbackReader(Credentials credentials) {
  private static final int MIN_TTL_SECONDS = 60;
  private static final int MAX_TTL_SECONDS = 3_600;
  private static final List<String> FIELDS =
      List.of(
          "match_hosts",
          "url",
          "request_headers",
          "ttl_seconds",
          "full_request",
          "allow_cleartext",
          "attribution_headers",
          "description");

  Callback read(Field callback) {
    callback.allowOnly(FIELDS);
    callback.get("attribution_headers").refuseUnbuilt();
    List<String> hosts = Entries.hosts(callback.get("match_hosts"));
    String url = callback.get("url").parse(CallbackUrl::parse).text();
    credentials.needSigningKey();
    Field headers = callback.get("request_headers");
    return new Callback(
        Entries.description(callback),
        hosts,
        url,
        new HeaderReader(credentials, new HeaderOwner.OfCallback(url)).read(headers),
        (int) callback.get("ttl_seconds").integer(MIN_TTL_SECONDS, MAX_TTL_SECONDS),
        callback.get("full_request").optional(Field::bool).orElse(false),
        callback.get("allow_cleartext").optional(Field::bool).orElse(false));
  }
}
