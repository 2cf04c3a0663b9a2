package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.io.StringReader;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How images are fetched, and where a registry's password goes. */
class RegistriesTest extends SnapshotCalls {
  private static final String HUB = "registry-1.docker.io";

  private final String basic =
      "Basic "
          + Base64.getEncoder()
              .encodeToString((ImageRegistry.USER + ":" + registry.password).getBytes(UTF_8));
  private final String path = REGISTRIES + "/" + login;

  @BeforeEach
  void pushAnImage() {
    registry.push("library/python", "3", NO_SETTINGS, ImageLayer.shell().gzip());
  }

  @Test
  void aPasswordIsInVaultAloneAndOnlyUntilItsRegistryIsDeleted() {
    JsonObject snapshot = ready(build(request("library/python:3")));

    String seen = snapshot.encode() + api.get(path).ok().body() + api.get(REGISTRIES).ok().body();
    assertThat(seen + stack.logs() + stack.dumpDatabase())
        .doesNotContain(registry.password, basic.substring(6));
    assertThat(
            Host.run(
                    "grep",
                    "-rqF",
                    "-D",
                    "skip",
                    registry.password,
                    stack.home() + "/node/snapshots")
                .exitCode())
        .isEqualTo(1);
    String[] read = {"kv", "get", "postern/registries/" + login};
    assertThat(stack.vault(stack.vaultRootToken(), read).output()).contains(registry.password);
    api.send("DELETE", path, "").ok();
    assertThat(stack.vault(stack.vaultRootToken(), read).exitCode()).isNotZero();
    assertThat(api.get(path).status()).isEqualTo(404);
  }

  @Test
  void aPrivateImageNeedsItsLoginEvenWhenTheNodeHasIt() {
    JsonObject request = request("library/python:3");
    ready(build(request));

    assertThat(failure(build(request.copy().putNull("registry_id"))))
        .contains("401", "needs a registry_id");
    api.send("PATCH", path, "{\"password\": \"wrong\"}").ok();
    assertThat(failure(build(request))).contains("401", "username and password");
    api.send("PATCH", path, JsonObject.of("password", registry.password + "\n").encode()).ok();
    api.send("PATCH", path, "{\"name\": \"renamed\"}").ok();
    ready(build(request));
    assertThat(api.get(REGISTRIES + "/renamed").json().getString("id")).isEqualTo(login);
    assertThat(failure(build(request("library/python:4")))).contains("404");
  }

  @Test
  void aStoredPasswordCannotBePointedAtAnotherHost() {
    Api.Reply moved = api.send("PATCH", path, "{\"url\": \"evil.test\"}");
    Api.Reply misused =
        api.send("POST", SNAPSHOTS, request("").put("docker_image", "evil.test/app").encode());

    assertThat(List.of(moved.status(), misused.status())).containsOnly(422);
    assertThat(moved.body()).contains("must be sent again");
    assertThat(misused.body()).contains("the image is at evil.test");
  }

  @Test
  void aShortNameIsPulledFromDockerHubWithATokenAndItsRedirectsGetNoCredential() {
    Origin tokens = startHub("auth.docker.io");
    Origin cdn =
        internet
            .https("cdn.test")
            .answer(request -> request.response().sendFile(registry.storage + request.path()));
    JsonObject request = request("").put("docker_image", "python:3");

    ready(build(request.putNull("registry_id")));
    boxOn(build(request.put("registry_id", registry.register(api, "index.docker.io/v1"))))
        .run("true")
        .output();

    assertThat(tokens.requests())
        .map(each -> each.header("Authorization"))
        .containsExactly(null, basic);
    assertThat(cdn.requests()).hasSize(4).allMatch(each -> each.header("Authorization") == null);
  }

  @Test
  void aRealmInAnotherDomainGetsNoPassword() {
    Origin tokens = startHub("auth.evil.test");

    JsonObject snapshot =
        build(
            request("")
                .put("docker_image", "python:3")
                .put("registry_id", registry.register(api, "docker.io")));

    assertThat(failure(snapshot)).contains("auth.evil.test, which is in another domain");
    assertThat(tokens.requests()).isEmpty();
  }

  @Test
  void theGuardHoldsForRedirectsAndRealmsTooAndNoneLeadsToPlainHttp() {
    var connections = new AtomicInteger();
    internet.point("local.test", "127.0.0.1");
    internet.tcp("local.test", 443, _ -> connections.incrementAndGet());
    internet
        .https("plain.test")
        .answer(request ->
            request
                .response()
                .setStatusCode(307)
                .putHeader("Location", "http://plain.test/?token=x")
                .end());
    internet
        .https("redirect.test")
        .answer(request ->
            request
                .response()
                .setStatusCode(307)
                .putHeader("Location", "https://local.test/")
                .end());
    internet
        .https("realm.test")
        .answer(request ->
            request
                .response()
                .setStatusCode(401)
                .putHeader("WWW-Authenticate", "Bearer realm=\"https://local.test/\"")
                .end());

    for (String host : List.of("local.test", "redirect.test", "realm.test")) {
      assertThat(failure(buildPublic(host + "/app")))
          .contains("local.test", "POSTERN_PRIVATE_CIDRS");
    }
    assertThat(connections).hasValue(0);
    assertThat(failure(buildPublic("plain.test/app")))
        .contains("plain https://")
        .doesNotContain("token");
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy-node", "sandbox-api"})
  @Tag("full")
  void aBuildThatACrashInterruptsIsResumed(String victim) {
    registry.serve(
        "slow.test",
        "middleware: {storage: [{name: redirect, options: {baseurl: 'https://cdn.test'}}]}");
    Promise<Void> held = Promise.promise();
    Origin cdn =
        internet
            .https("cdn.test")
            .answer(request ->
                held.future()
                    .onSuccess(
                        _ -> request.response().sendFile(registry.storage + request.path())));
    Api.Reply created =
        api.send(
            "POST",
            SNAPSHOTS,
            request("")
                .put("docker_image", "slow.test/library/python:3")
                .putNull("registry_id")
                .encode());
    await().until(() -> !cdn.requests().isEmpty());
    assertThat(api.send("POST", Api.BOXES, "{\"snapshot\": \"test\"}").body())
        .contains("its status is building");

    stack.kill(victim);
    held.complete();
    stack.up();

    boxOn(outcome(created)).run("true").output();
    await()
        .untilAsserted(() ->
            assertThat(stack.home().resolve("node/snapshots"))
                .isDirectoryNotContaining("glob:**/.*"));
  }

  @Test
  void deletingASnapshotThatIsBuildingEndsItsDownload() {
    var ended = new AtomicInteger();
    Origin stalled =
        internet
            .https("stalled.test")
            .answer(request -> request.connection().closeHandler(_ -> ended.incrementAndGet()));
    JsonObject request = request("").put("docker_image", "stalled.test/app").putNull("registry_id");
    String id = api.send("POST", SNAPSHOTS, request.encode()).ok().json().getString("id");
    await().until(() -> !stalled.requests().isEmpty());

    delete(id);

    await().atMost(Duration.ofSeconds(30)).until(() -> ended.get() == 1);
  }

  private JsonObject buildPublic(String image) {
    return build(request("").put("docker_image", image).putNull("registry_id"));
  }

  /** The registry as Docker Hub runs it: with a token service, and blobs on another host. */
  private Origin startHub(String realm) {
    registry.serve(
        HUB,
        """
        auth: {token: {realm: 'https://%s/token', service: hub, issuer: test, rootcertbundle: '%s/internet-ca.pem'}}
        middleware: {storage: [{name: redirect, options: {baseurl: 'https://cdn.test'}}]}
        """
            .formatted(realm, world.dir()));
    return internet
        .https(realm)
        .answer(request ->
            request
                .response()
                .end(
                    JsonObject.of(
                            "token",
                            token(
                                request.getParam("service"),
                                request.getParam("scope").split(":", -1)))
                        .encode()));
  }

  private static String token(String service, String[] scope) {
    TestCa.Identity signer = internet.ca().issue("signer.test");
    String certificate = signer.certificatePem().replaceAll("-----.*-----|\\s", "");
    var access = JsonObject.of("type", scope[0], "name", scope[1], "actions", List.of(scope[2]));
    String signed =
        Stream.of(
                JsonObject.of("alg", "ES256", "x5c", List.of(certificate)),
                JsonObject.of(
                    "iss",
                    "test",
                    "aud",
                    service,
                    "exp",
                    Instant.now().getEpochSecond() + 300,
                    "access",
                    List.of(access)))
            .map(part -> base64(part.toBuffer().getBytes()))
            .collect(joining("."));
    return Unchecked.get(() -> {
      var signature = Signature.getInstance("SHA256withECDSAinP1363Format");
      var key = (PrivateKeyInfo) new PEMParser(new StringReader(signer.keyPem())).readObject();
      signature.initSign(
          KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded())));
      signature.update(signed.getBytes(UTF_8));
      return signed + "." + base64(signature.sign());
    });
  }

  private static String base64(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
