package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients trust the proxy's certificates, and the proxy trusts no bad one. */
class CertificatesTest extends EndToEnd {
  private static final String FETCH_CHAIN =
      "openssl s_client -connect a.api.test:443 -showcerts </dev/null >chain 2>&1; ";

  private final Box box = api.boxAuthorizedFor("*.api.test", newSecret());

  @ParameterizedTest
  @ValueSource(strings = {"now", "5 minutes ago"})
  void theChainPassesStrictVerification(String when) {
    String verify =
        """
        openssl verify -x509_strict -purpose sslserver -verify_hostname a.api.test \
          -attime $(date -d '%s' +%%s) -untrusted chain chain
        """
            .formatted(when);

    assertThat(box.run(FETCH_CHAIN + verify).output()).isEqualTo("chain: OK");
  }

  @Test
  void eachCertificateLiesInsideItsIssuersDatesAndALeafNamesOneHost() throws CertificateException {
    String pem =
        box.run(
                FETCH_CHAIN
                    + "sed -n '/^-----BEGIN/,/^-----END/p' chain /etc/ssl/certs/ca-certificates.crt")
            .output();
    var all =
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
            .stream()
            .map(X509Certificate.class::cast)
            .toList();

    assertThat(all.getFirst().getSubjectAlternativeNames())
        .containsExactly(List.of(2, "a.api.test"));
    for (X509Certificate certificate : all.subList(0, 2)) {
      var issuer =
          all.stream()
              .filter(c -> c.getSubjectX500Principal().equals(certificate.getIssuerX500Principal()))
              .findFirst()
              .orElseThrow();
      assertThat(certificate.getNotBefore()).isAfterOrEqualTo(issuer.getNotBefore());
      assertThat(certificate.getNotAfter()).isBeforeOrEqualTo(issuer.getNotAfter());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "env -i", "setpriv --reuid=nobody --regid=nogroup --clear-groups env -i"})
  void curlGitAndPythonTrustUsAndThePublicRootsAsAnyUser(String as) {
    if (as.contains("nobody")) {
      assumeRoot("an ordinary user's sandboxes have no user but root");
    }
    Origin decrypted = internet.https("a.api.test");
    Origin other = internet.https("other.test");
    Stream.of(decrypted, other)
        .forEach(origin -> origin.answer(request -> request.response().end()));

    box.run(
            """
            set -e; cd /
            %1$s curl -f https://a.api.test https://other.test
            %1$s git ls-remote https://a.api.test/repo
            %1$s git ls-remote https://other.test/repo
            %1$s python3 -c "
            import ssl, urllib.request
            context = ssl.create_default_context()
            context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
            for host in 'a.api.test', 'other.test': urllib.request.urlopen('https://' + host, context=context)"
            """
                .formatted(as))
        .output();

    assertThat(decrypted.requests())
        .hasSizeGreaterThan(2)
        .allMatch(r -> r.header("Authorization") != null);
    assertThat(other.requests())
        .hasSameSizeAs(decrypted.requests())
        .allMatch(r -> r.header("Authorization") == null);
  }

  @Test
  void anOriginWithABadCertificateReceivesNoRequest() {
    Map<String, TestCa.Identity> shown =
        Map.of(
            "misnamed.api.test", internet.ca().issue("other.test"),
            "expired.api.test", internet.ca().issueExpired("expired.api.test"),
            "unknown.api.test", new TestCa().issue("unknown.api.test"));

    shown.forEach((host, identity) -> {
      Origin origin =
          internet.https(host, options -> options.setKeyCertOptions(identity.options()));
      assertThat(box.run("curl -i https://" + host).output())
          .contains(" 502", "the certificate of " + host);
      assertThat(origin.requests()).isEmpty();
    });
  }
}
