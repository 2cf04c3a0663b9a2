package dev.postern.api.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.not;

import dev.postern.api.ApiTest;
import dev.postern.peer.LocalStack;
import dev.postern.peer.OwnCertificate;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerChannels;
import dev.postern.proto.ControlGrpc;
import dev.postern.proto.FetchRequest;
import dev.postern.proto.HeartbeatRequest;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.RestAssured;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class RequestsTest extends ApiTest {
  @Test
  void theBootstrapKeyWorksInEitherHeaderAndIsStoredOnlyAsAHash() {
    String first = LocalStack.read("env").get("LANGSMITH_API_KEY");
    RestAssured.given().header("X-API-KEY", first).get(BOXES).then().statusCode(200);
    RestAssured.given()
        .header("Authorization", "bearer " + first)
        .get(BOXES)
        .then()
        .statusCode(200);
    assertThat(sql("select string_agg(api_key::text, '') from api_key")).doesNotContain(first);
  }

  @ParameterizedTest
  @CsvSource({
    "GET," + BOXES,
    "POST," + BOXES,
    "DELETE," + BOXES + "/a",
    "POST,/v2/sandboxes/a/execute",
    "GET," + SECRETS,
    "PUT," + SECRETS + "/A"
  })
  void aMissingOrWrongKeyIsRefused(String method, String path) {
    assertError(RestAssured.request(method, path).then(), 401, "X-Api-Key");
    key = "wrong";
    assertError(api().request(method, path).then(), 401, "not valid");
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /v2/sandboxes/nothing, 404, no such route",
    "GET, /elsewhere, 404, no such route",
    "GET, /v2/sandboxes/boxes/a%00%2Fb, 404, no sandbox",
    "GET, /v2/sandboxes/boxes/execute, 404, no sandbox",
    "PUT, /v2/sandboxes/boxes, 405, method",
    "GET, /v2/sandboxes/boxes/a/stop, 405, method",
    "POST, /v2/sandboxes/boxes/a/service-url, 501, not supported",
    "POST, /api/v2/sandboxes/boxes/a/download-url, 501, not supported",
    "GET, /v2/sandboxes/volumes, 501, not supported",
    "GET, /v2/sandboxes/a/execute/ws, 400, takes a WebSocket",
  })
  void aRouteThatIsNotServedSaysWhy(String method, String path, int status, String words) {
    assertError(api().urlEncodingEnabled(false).request(method, path).then(), status, words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"name": marker}                 | not valid JSON at line 1
          {"name": "marker                 | not valid JSON at line 1
          {"name": "a", "name": "marker"}  | repeats a key
          {} {"marker": 1}                 | past its end
          ["marker"]                       | must be an object
          """)
  void malformedJsonIsRefusedWithoutBeingQuoted(String body, String words) {
    assertInvalid(
        api().body(body).post(BOXES).then().body(not(containsString("marker"))), words, "body");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          name              | 7                 | must be a string
          name              | "a/b"             | 1 to 63
          name              | "a\\u0000"        | NUL
          wait_for_ready    | "true"            | true or false
          timeout           | "30"              | whole number
          timeout           | 1.5               | whole number
          vcpus             | 65                | from 1 to 64
          mem_bytes         | 1e30              | whole number
          labels            | []                | an object
          idle_ttl_seconds  | 90                | multiple of 60
          fs_capacity_bytes | 1                 | from 1048576
          persistent        | "no"              | true or false
          mount_config      | {"mounts": [{}]}  | not supported
          proxyConfig       | {}                | did you mean proxy_config
          prxoy_config      | {}                | did you mean proxy_config
          access_control    | {}                | belongs inside proxy_config
          allowList         | []                | belongs inside proxy_config
          """)
  void aBadFieldIsNamedAndNothingIsCreated(String field, String value, String words) {
    assertInvalid(create("\"" + field + "\": " + value), words, "body", field);
    assertNothingIsLeft();
  }

  @Test
  void aBodyPastALimitIsRefused() {
    assertError(create("\"extra\": \"" + "x".repeat(16 << 20) + "\""), 413, "16 MiB");
    assertInvalid(create("\"extra\": " + "[".repeat(32) + "]".repeat(32)), "32 deep", "body");
  }

  @Test
  void aBodyNeedsNoContentTypeOrMayBeLeftOut() {
    api()
        .contentType("application/x-www-form-urlencoded")
        .body("{\"name\": \"one\"}")
        .post(BOXES)
        .then()
        .body("name", equalTo("one"));
    api().post(BOXES).then().statusCode(201);
  }

  @Test
  void onlyANodeMayCallTheControlService() throws IOException {
    var request = HeartbeatRequest.getDefaultInstance();
    ManagedChannel plain =
        NettyChannelBuilder.forAddress("127.0.0.1", RestAssured.port)
            .usePlaintext()
            .proxyDetector(_ -> null)
            .build();
    assertThatThrownBy(() -> ControlGrpc.newBlockingStub(plain).heartbeat(request))
        .hasMessageStartingWith("UNAUTHENTICATED");
    plain.shutdownNow();

    var channels =
        new PeerChannels(new OwnCertificate(() -> LocalStack.HOME.resolve("tls/secrets-service")));
    var control =
        ControlGrpc.newBlockingStub(channels.to(new Peer.Api(), LocalStack.address("sandbox-api")));
    assertThatThrownBy(() -> control.heartbeat(request))
        .hasMessageStartingWith("PERMISSION_DENIED");
    assertThatThrownBy(() -> control.fetch(FetchRequest.getDefaultInstance()))
        .hasMessageStartingWith("PERMISSION_DENIED");
    channels.close();
  }

  @Test
  void theServiceReportsItselfReady() {
    RestAssured.get("http://" + LocalStack.address("sandbox-api-health") + "/q/health/ready")
        .then()
        .statusCode(200)
        .body("checks.name", hasItem(containsString("Database")));
  }
}
