package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that bring roots of their own accept ours and the origins', with no step by the user. */
class TrustingClientsTest extends EndToEnd {
  private static final String NPM_VIEW = "npm view --registry $URL @scope/pkg version";

  private final String credential = "Bearer " + newSecret();
  private final Box box = api.boxAuthorizedFor("api.test", credential);
  private final Origin decrypted = internet.https("api.test").answer(TrustingClientsTest::registry);
  private final Origin passed = internet.https("other.test").answer(TrustingClientsTest::registry);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GH_TOKEN=dummy gh api $URL/user",
        "python3.13 -c \"import urllib.request; urllib.request.urlopen('$URL')\"",
        "python3.13 -c \"import requests; requests.get('$URL').raise_for_status()\"",
        "python3.13 -c \"import httpx; httpx.get('$URL').raise_for_status()\"",
        "uv run $URL/script.py",
        "/usr/bin/pip install --disable-pip-version-check --requirement $URL/requirements.txt",
        "node -e \"await fetch('$URL')\"",
        NPM_VIEW,
        "GOPROXY=$URL GOSUMDB=off GOPATH=$(mktemp -d) go list -m example.test/module@v1.0.0",
        "cargo search --index sparse+$URL/ crate",
        """
        echo "void main() throws Exception { new URI(\\"$URL\\").toURL().openStream(); }" >Get.java
        java Get.java
        """
      })
  void aClientReachesADecryptedHostAndAPassedOne(String command) {
    run(command, "api.test");
    run(command, "other.test");

    assertThat(decrypted.requests()).map(r -> r.header("Authorization")).containsOnly(credential);
    assertThat(passed.requests())
        .map(r -> r.header("Authorization"))
        .isNotEmpty()
        .doesNotContain(credential);
  }

  @Test
  void theSlashInAScopedPackagesNameStaysEscaped() {
    assertThat(run(NPM_VIEW, "api.test")).isEqualTo("1.0.0");

    assertThat(decrypted.requests()).map(Origin.Request::uri).contains("/@scope%2fpkg");
  }

  private String run(String command, String host) {
    return box.run(TestTools.script("URL=https://" + host + "\n" + command)).output();
  }

  /** The least that satisfies each package manager. */
  private static void registry(HttpServerRequest request) {
    String body =
        switch (request.path()) {
          case "/@scope%2fpkg" ->
              """
              {"name": "@scope/pkg", "dist-tags": {"latest": "1.0.0"},
               "versions": {"1.0.0": {"name": "@scope/pkg", "version": "1.0.0"}}}
              """;
          case "/example.test/module/@v/v1.0.0.info" -> "{\"Version\": \"v1.0.0\"}";
          case "/example.test/module/@v/v1.0.0.mod" -> "module example.test/module";
          case "/example.test/module/@v/list" -> "v1.0.0";
          case "/requirements.txt" -> "# none";
          case "/config.json" ->
              "{\"dl\": \"\", \"api\": \"https://%s\"}".formatted(request.authority().host());
          case "/api/v1/crates" -> "{\"crates\": [], \"meta\": {\"total\": 0}}";
          default -> "{}";
        };
    request.response().end(body);
  }
}
