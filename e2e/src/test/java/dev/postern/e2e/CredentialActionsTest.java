package dev.postern.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that would hand real credentials to the box need the rule's word. */
class CredentialActionsTest extends CloudEndToEnd {
  private static final String ACCOUNT = "/v1/projects/-/serviceAccounts/a@b.test";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sts:GetSessionToken       | sts       | sts.amazonaws.com               | / -d 'Action=GetSessionToken&Version=2011-06-15'
          sts:AssumeRole            | s3        | sts.amazonaws.com               | /?Action=AssumeRole
          iam:CreateAccessKey       | iam       | iam.amazonaws.com               | / -d Action=CreateAccessKey
          ecr:GetAuthorizationToken | ecr       | api.ecr.us-east-1.amazonaws.com | / -H 'X-Amz-Target: AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken' -H 'Content-Type: application/x-amz-json-1.1' -d {}
          s3express:CreateSession   | s3express | b--use1-az4--x-s3.s3express-use1-az4.us-east-1.amazonaws.com | /?session
          """)
  void anAwsCallIsRefusedUntilTheRuleNamesIt(
      String action, String service, String host, String rest) {
    Origin origin = internet.https(host);

    refusedThenAllowed(KEY.rule(), action, origin, signed(service) + "https://" + host + rest);

    KEY.verify(host, origin.onlyRequest());
  }

  @Test
  void theOtherCallsOfThoseServicesPass() {
    Origin sts = internet.https("sts.amazonaws.com");
    Origin iam = internet.https("iam.amazonaws.com");
    Box box = box(KEY.rule());

    curl(box, signed("sts") + "-d Action=GetCallerIdentity https://sts.amazonaws.com").ok();
    curl(box, signed("iam") + "-d Action=ListAccessKeys https://iam.amazonaws.com").ok();
    Api.Reply twoNames =
        curl(
            box,
            signed("sts")
                + "-d Action=GetCallerIdentity https://sts.amazonaws.com/?Action=AssumeRole");

    assertRefused(twoNames, 403, "sts:AssumeRole");
    KEY.verify("sts.amazonaws.com", sts.onlyRequest());
    KEY.verify("iam.amazonaws.com", iam.onlyRequest());
  }

  @ParameterizedTest
  @CsvSource({
    "generateAccessToken, iamcredentials.googleapis.com, " + ACCOUNT + ":generateAccessToken",
    "signBlob, iamcredentials.googleapis.com, /google.iam.credentials.v1.IAMCredentials/SignBlob",
    "createServiceAccountKey, iam.googleapis.com, " + ACCOUNT + "/keys",
    "createHmacKey, storage.googleapis.com, /storage/v1/projects/p/hmacKeys"
  })
  void aGoogleCallIsRefusedUntilTheRuleNamesIt(String action, String host, String path) {
    Origin origin = new GoogleStandIn().api(host);

    refusedThenAllowed(GoogleKey.FIRST.rule(), action, origin, "-d {} https://" + host + path);
  }

  @Test
  void soIsOneInABatchWhichThenArrivesWhole() {
    new GoogleStandIn();
    Origin origin = internet.https("iam.googleapis.com");
    String batch =
        Stream.of("GET " + ACCOUNT, "POST " + ACCOUNT + ":signJwt")
            .map(call ->
                "--b\r\nContent-Type: application/http\r\n\r\n" + call + " HTTP/1.1\r\n\r\n")
            .collect(joining("", "", "--b--"));

    refusedThenAllowed(
        GoogleKey.FIRST.rule(),
        "signJwt",
        origin,
        "-H 'Content-Type: multipart/mixed; boundary=b' --data-binary '"
            + batch
            + "' https://iam.googleapis.com/batch");

    assertThat(origin.onlyRequest().body()).hasToString(batch);
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo(GoogleStandIn.bearer(1));
  }

  @Test
  void anAccountsKeysMayBeListed() {
    new GoogleStandIn().api("iam.googleapis.com");

    assertThat(box(GoogleKey.FIRST.rule()).status("https://iam.googleapis.com" + ACCOUNT + "/keys"))
        .isEqualTo(200);
  }

  private static void refusedThenAllowed(
      JsonObject rule, String action, Origin origin, String call) {
    Box box = box(rule);

    assertRefused(curl(box, call), 403, action, "allow_credential_actions");
    assertThat(origin.requests()).isEmpty();

    box.patch(config(rule.put("allow_credential_actions", JsonArray.of(action))).encode()).ok();
    curl(box, call).ok();
  }
}
