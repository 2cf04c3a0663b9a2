package dev.postern.node.snapshot.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.Destination;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlTest {
  @ParameterizedTest
  @CsvSource({
    "registry-1.docker.io,  auth.docker.io,       true",
    "registry.gitlab.com,   gitlab.com,           true",
    "registry.corp.test,    login.corp.test:8443, true",
    "ghcr.io,               evil.io,              false",
    "registry.co.uk,        evil.co.uk,           false",
    "mine.herokuapp.com,    theirs.herokuapp.com, false",
    "registry.test,         evil.test,            false",
    "203.0.113.1,           198.0.113.1,          false"
  })
  void aPasswordStaysWithinItsRegistrysDomain(String registry, String realm, boolean allowed)
      throws IOException {
    var root = new Url(Destination.parse(registry, Destination.HTTPS), "/v2/");

    assertThat(root.resolve("https://" + realm + "/token").isSameSite(root)).isEqualTo(allowed);
  }
}
