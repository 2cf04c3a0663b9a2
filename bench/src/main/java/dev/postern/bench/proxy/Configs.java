package dev.postern.bench.proxy;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.e2e.Host;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;

/** The {@code proxy_config} of each kind of box. */
final class Configs {
  private Configs() {}

  static JsonObject plain(Origin origin) {
    var rules = origin.isDecrypted() ? JsonArray.of(headerRule(origin.host())) : JsonArray.of();
    var entry = origin == Origin.RAW ? origin.host() + ":" + origin.port() : origin.host();
    return JsonObject.of(
        "rules", rules, "access_control", JsonObject.of("allow_list", JsonArray.of(entry)));
  }

  /** 10,000 entries, of names, globs and ranges, and 100 rules. The origin's come last. */
  static JsonObject large(Origin origin) {
    var entries = new JsonArray();
    for (int i = 0; i < 3_333; i++) {
      entries.add("host" + i + ".example.test").add("*.zone" + i + ".example.test");
      entries.add("%d.%d.0.0/%d".formatted(11 + i / 256, i % 256, 16 + i % 17));
    }
    var rules = new JsonArray();
    for (int i = 0; i < 99; i++) {
      rules.add(headerRule("host" + i + ".example.test"));
    }
    return JsonObject.of(
        "rules", rules.add(headerRule(origin.host())),
        "access_control", JsonObject.of("allow_list", entries.add(origin.host())));
  }

  static JsonObject callback(Origin origin, boolean fullRequest) {
    var callback =
        JsonObject.of(
            "match_hosts",
            JsonArray.of(origin.host()),
            "url",
            Origin.APP.url("callback"),
            "ttl_seconds",
            3_600,
            "full_request",
            fullRequest);
    return JsonObject.of("callbacks", JsonArray.of(callback));
  }

  static JsonObject aws() {
    return cloud(
        "aws",
        JsonObject.of(
            "access_key_id",
            opaque(Origin.AWS_KEY_ID),
            "secret_access_key",
            opaque("bench/0123456789abcdef0123456789abcdef01")));
  }

  static JsonObject google() {
    String key = Host.run("openssl", "genpkey", "-algorithm", "RSA").output();
    var file =
        JsonObject.of(
                "type",
                "service_account",
                "project_id",
                "bench",
                "private_key_id",
                "1",
                "private_key",
                key)
            .put("client_email", "bench@bench.iam.gserviceaccount.com")
            .put("token_uri", "https://" + Origin.GOOGLE_TOKENS.host() + "/token");
    return cloud(
        "gcp",
        JsonObject.of(
            "service_account_json",
            opaque(file.encode()),
            "scopes",
            JsonArray.of("https://www.googleapis.com/auth/cloud-platform")));
  }

  /** An SDK's headers, for curl or h2load. The proxy has no use for the placeholder's signature. */
  static String awsHeaders(String payload) {
    return """
    -H "Authorization: AWS4-HMAC-SHA256 Credential=${AWS_ACCESS_KEY_ID:-NOKEYINTHISBOX000000}/20300101/us-east-1/s3/aws4_request, \
    SignedHeaders=host;x-amz-content-sha256;x-amz-date, Signature=%s" \
    -H 'x-amz-date: 20300101T000000Z' -H 'x-amz-content-sha256: %s'\
    """
        .formatted("0".repeat(64), payload);
  }

  private static JsonObject cloud(String type, JsonObject settings) {
    return JsonObject.of(
        "rules", JsonArray.of(JsonObject.of("name", type, "type", type, type, settings)));
  }

  private static JsonObject headerRule(String host) {
    var header = opaque(Lab.AUTHORIZATION).put("name", "Authorization");
    return JsonObject.of(
        "name", host, "match_hosts", JsonArray.of(host), "headers", JsonArray.of(header));
  }

  private static JsonObject opaque(String value) {
    return JsonObject.of("type", "opaque", "value", value);
  }
}
