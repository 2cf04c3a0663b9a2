package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A made-up access key. */
record AwsKey(String id, String secret) {
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=(?<id>\\w+)/\\d{8}/(?<region>.+)/(?<service>.+)/aws4_request,"
              + " ?SignedHeaders=(?<headers>.+), ?Signature=(?<signature>.+)");

  static AwsKey random() {
    String digits = UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);
    return new AwsKey("TEST" + digits.substring(16), "a/b+" + UUID.randomUUID());
  }

  AwsKey withWrongSecret() {
    return new AwsKey(id, random().secret);
  }

  JsonObject rule() {
    return CloudEndToEnd.rule(
        "aws",
        JsonObject.of(
            "access_key_id",
            CloudEndToEnd.opaque(id),
            "secret_access_key",
            CloudEndToEnd.opaque(secret)));
  }

  JsonObject rule(String sessionToken) {
    JsonObject rule = rule();
    rule.getJsonObject("aws").put("session_token", CloudEndToEnd.opaque(sessionToken));
    return rule;
  }

  /** As the workspace secrets that the examples name. */
  void store() {
    EndToEnd.api.putSecret("AWS_ACCESS_KEY_ID", id);
    EndToEnd.api.putSecret("AWS_SECRET_ACCESS_KEY", secret);
  }

  /** Runs Python beside the node, where {@code client(service)} reaches that port with this key. */
  String boto3(int port, String script) {
    String prelude =
        """
        import boto3
        def client(service):
            return boto3.client(service, 'us-east-1', endpoint_url='http://127.0.0.1:%d', aws_access_key_id='%s', aws_secret_access_key='%s')
        """
            .formatted(port, id, secret);
    return Host.run(
            Map.of("AWS_EC2_METADATA_DISABLED", "true"),
            List.of(CloudEndToEnd.PYTHON, "-c", prelude + script))
        .output();
  }

  /** Has botocore check that this key signed the request, and gives its "region/service". */
  String verify(String host, Origin.Request request) {
    Matcher parts = AUTHORIZATION.matcher(String.valueOf(request.header("Authorization")));
    assertThat(parts.matches()).as("a signature in %s", request.headers()).isTrue();
    assertThat(parts.group("id")).isEqualTo(id);
    var headers = new JsonObject();
    for (String name : parts.group("headers").split(";", -1)) {
      headers.put(name, name.equals("host") ? host : request.header(name));
    }
    assertThat(headers.fieldNames())
        .contains("host")
        .containsAll(
            request.headers().names().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .filter(name -> name.startsWith("x-amz-"))
                .toList());
    String seen =
        JsonObject.of("method", request.method(), "url", "https://" + host + request.uri())
            .put("headers", headers)
            .put("secret", secret)
            .put("region", parts.group("region"))
            .put("service", parts.group("service"))
            .encode();
    Path body =
        Unchecked.get(() ->
            Files.write(EndToEnd.world.dir().resolve("signed-body"), request.body().getBytes()));
    String script = CloudEndToEnd.SOURCES.resolve("signature.py").toString();
    assertThat(parts.group("signature"))
        .isEqualTo(Host.run(CloudEndToEnd.PYTHON, script, seen, body.toString()).output());
    return parts.group("region") + "/" + parts.group("service");
  }
}
