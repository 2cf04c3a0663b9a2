package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpVersion;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which requests an {@code aws} rule signs, and which it leaves alone or refuses. */
class AwsSigningTest extends CloudEndToEnd {
  private static final String S3 = "reports.s3.amazonaws.com";
  private static final String BEDROCK = "bedrock-runtime.us-east-1.amazonaws.com";
  private static final String GATEWAY = "abc123.execute-api.us-east-1.amazonaws.com";
  private static final int MAX_HASHED_BYTES = 60 << 20;

  private final Box box = box(KEY.rule(SESSION_TOKEN));

  @ParameterizedTest
  @CsvSource({
    "dynamodb.cn-north-1.amazonaws.com.cn, cn-north-1, dynamodb",
    "lambda.eu-west-1.api.aws, eu-west-1, lambda",
    "reports.s3.amazonaws.com, us-west-2, s3"
  })
  void theScopeIsTheClientsAndTheKeyIsTheRules(String host, String region, String service) {
    Origin origin = internet.https(host, options -> options.setUseAlpn(false));

    curl(
            box,
            signed(region, service)
                + "-H 'X-Amz-Meta-A: b  c' -d body 'https://"
                + host
                + "/a%20b?z=1&a=%2F'")
        .ok();

    assertThat(KEY.verify(host, origin.onlyRequest())).isEqualTo(region + "/" + service);
    assertThat(origin.onlyRequest().header("X-Amz-Security-Token")).isEqualTo(SESSION_TOKEN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"m-v1%3A0", "m-v1:0", "arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aprofile%2Fm"})
  void aBedrockPathCrossesHttp2AsItWasSent(String model) {
    Origin origin = internet.https(BEDROCK);
    String path = "/model/" + model + "/invoke";

    String printed =
        box.run(
                "curl -sS --http2 -w ' %{http_version}' -d {} "
                    + signed("bedrock")
                    + "https://"
                    + BEDROCK
                    + path)
            .output();

    assertThat(printed).isEqualTo("ok 2");
    assertThat(origin.onlyRequest().version()).isEqualTo(HttpVersion.HTTP_2);
    assertThat(origin.onlyRequest().uri()).isEqualTo(path);
    assertThat(KEY.verify(BEDROCK, origin.onlyRequest())).isEqualTo("us-east-1/bedrock");
  }

  @Test
  void anotherKeyOrNoneGoesOnAsItCame() {
    Origin origin = internet.https(S3);
    String foreign =
        "AWS4-HMAC-SHA256 Credential=OTHER/20300101/us-east-1/s3/aws4_request, SignedHeaders=host, Signature=00";
    String presigned =
        "/o?X-Amz-Credential=OTHER%2F20300101%2Fus-east-1%2Fs3%2Faws4_request&X-Amz-Signature=00";

    curl(box, "-H 'Authorization: " + foreign + "' https://" + S3 + "/o").ok();
    curl(box, "'https://" + S3 + presigned + "'").ok();
    curl(box, "https://" + S3 + "/o").ok();

    assertThat(origin.requests())
        .map(r -> r.header("Authorization"))
        .containsExactly(foreign, null, null);
    assertThat(origin.requests()).map(Origin.Request::uri).containsExactly("/o", presigned, "/o");
    assertThat(origin.requests())
        .allSatisfy(
            r -> assertThat(r.headers().names()).noneMatch(name -> name.matches("(?i)x-amz.*")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        GATEWAY,
        "ec2-203-0-113-9.compute-1.amazonaws.com",
        "s3.us-east-1.elb.amazonaws.com"
      })
  void aCustomersHostGetsOnlyThePlaceholder(String host) {
    Origin origin = internet.https(host);

    curl(box, signed("execute-api") + "https://" + host).ok();

    assertThat(origin.onlyRequest().header("Authorization")).contains("POSTERNPLACEHOLDERID");
    assertNoSecretIn(origin.onlyRequest().headers().toString());
  }

  @Test
  void aHostInAlsoSignHostsIsSignedForButNotInTheNameOfSts() {
    Origin origin = internet.https(GATEWAY);
    box.patch(config(KEY.rule().put("also_sign_hosts", JsonArray.of(GATEWAY))).encode()).ok();

    curl(box, signed("execute-api") + "https://" + GATEWAY + "/prod").ok();
    Api.Reply asSts = curl(box, signed("sts") + "-d Action=GetCallerIdentity https://" + GATEWAY);

    assertRefused(asSts, 403, "also_sign_hosts");
    assertThat(KEY.verify(GATEWAY, origin.onlyRequest())).isEqualTo("us-east-1/execute-api");
  }

  @Test
  void plainHttpIsRefused() {
    List<Origin> origins = List.of(internet.http(S3, 80), internet.https(S3));

    assertRefused(curl(box, signed("s3") + "http://" + S3), 403, "only over https");
    assertRefused(curl(box, "http://" + S3), 403, "only over https");

    assertThat(origins).allMatch(origin -> origin.connections() == 0);
  }

  @Test
  void sigV4aAndEventStreamsGet501() {
    Origin origin = internet.https(BEDROCK);
    String v4a =
        "-H \"Authorization: AWS4-ECDSA-P256-SHA256 Credential=$AWS_ACCESS_KEY_ID/20300101/s3/aws4_request, SignedHeaders=host, Signature=00\" ";
    String events =
        signed("bedrock")
            + "-H 'x-amz-content-sha256: STREAMING-AWS4-HMAC-SHA256-EVENTS' -d frame ";

    assertRefused(curl(box, v4a + "https://" + BEDROCK), 501, "SigV4a");
    assertRefused(curl(box, events + "https://" + BEDROCK), 501, "event streams");

    assertThat(origin.requests()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--http1.1 -T data", "--http1.1 -T -", "--http2 -T -"})
  void aBodyThatMustBeHashedGets413PastTheCapAndLeavesRoomForOneAtIt(String how) {
    Origin origin = internet.https(BEDROCK, options -> options.setUseAlpn(false));
    String upload = signed("bedrock") + how + " https://" + BEDROCK + "/up <data";

    box.run("truncate -s " + (MAX_HASHED_BYTES + 1) + " data").output();
    assertRefused(curl(box, upload), 413, "60 MiB");
    box.run("truncate -s " + MAX_HASHED_BYTES + " data").output();
    curl(box, upload).ok();

    assertThat(origin.onlyRequest().body().length()).isEqualTo(MAX_HASHED_BYTES);
    KEY.verify(BEDROCK, origin.onlyRequest());
  }

  @Test
  void anErrorThatQuotesTheRequestIsMaskedInItsHexDumpsToo() {
    HexFormat hex = HexFormat.ofDelimiter(" ");
    internet
        .https(S3)
        .answer(request -> {
          String canonical =
              "GET\n/\n\nx-amz-security-token:" + request.getHeader("x-amz-security-token") + "\n";
          String authorization = request.getHeader("Authorization");
          request
              .response()
              .setStatusCode(403)
              .putHeader("x-amz-request-id", "R1")
              .end(
                  """
                  <Error><Code>SignatureDoesNotMatch</Code><AWSAccessKeyId>%s</AWSAccessKeyId>
                  <CanonicalRequest>%s</CanonicalRequest><CanonicalRequestBytes>%s</CanonicalRequestBytes></Error>
                  """
                      .formatted(
                          authorization.replaceAll(".*Credential=|/.*", ""),
                          canonical,
                          hex.formatHex((canonical + authorization).getBytes(UTF_8))));
        });

    Api.Reply reply = curl(box, "-i " + signed("s3") + "https://" + S3);

    assertRefused(
        reply,
        403,
        "SignatureDoesNotMatch",
        "R1",
        "<AWSAccessKeyId>" + "*".repeat(20) + "<",
        "47 45 54");
    assertNoSecretIn(reply.body());
    assertThat(reply.body())
        .doesNotContain(
            hex.formatHex(SESSION_TOKEN.getBytes(UTF_8)), hex.formatHex(KEY.id().getBytes(UTF_8)));
  }

  @Test
  void eitherNameOfTheRegionSetsBoth() {
    String print = "echo $AWS_REGION $AWS_DEFAULT_REGION";
    JsonObject inRule =
        KEY.rule().put("env_vars", JsonObject.of("AWS_DEFAULT_REGION", "eu-west-1"));
    Box onBox =
        api.create(
            JsonObject.of(
                    "proxy_config",
                    config(KEY.rule()),
                    "env_vars",
                    JsonObject.of("AWS_REGION", "ap-south-1"))
                .encode());

    assertThat(box.run(print).output()).isEqualTo("us-east-1 us-east-1");
    assertThat(onBox.run(print).output()).isEqualTo("ap-south-1 ap-south-1");
    box.patch(config(inRule).encode()).ok();
    assertThat(box.run(print).output()).isEqualTo("eu-west-1 eu-west-1");

    // The command's choice counts, though the rule's was made under the other name.
    String command =
        JsonObject.of("command", print, "env", JsonObject.of("AWS_REGION", "sa-east-1")).encode();
    assertThat(
            api.send("POST", box.dataplaneUrl() + "/execute", command)
                .ok()
                .json()
                .getString("stdout"))
        .isEqualTo("sa-east-1 sa-east-1\n");
  }
}
