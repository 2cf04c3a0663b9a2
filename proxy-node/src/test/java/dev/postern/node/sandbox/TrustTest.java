package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.Outcome.bash;
import static dev.postern.node.sandbox.Outcome.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TrustTest {
  @RegisterExtension final TestNode node = new TestNode();
  private Sandbox box;

  @BeforeEach
  void start() throws IOException {
    box = node.start();
  }

  @Test
  void clientsWithAnEmptyEnvironmentTrustTheProxysRoot() throws IOException {
    serve();

    run(box, "env -i curl -sSf https://localhost");
    run(box, "env -i python3 -c 'import urllib.request as r; r.urlopen(\"https://localhost\")'");
    assertThat(run(box, "env -i git ls-remote https://localhost/repository 2>&1 || true"))
        .doesNotContainIgnoringCase("certificate");
  }

  @Test
  void theRootIsAddedToTheSnapshotsOwnAndSurvivesAnUpdate() throws IOException {
    String own =
        Files.readString(TestNode.SNAPSHOT.resolve("rootfs/etc/ssl/certs/ca-certificates.crt"));
    String ours = Files.readString(node.shared().resolve("root.crt"));
    String expected = (own + ours).strip();

    assertThat(run(box, "cat $REQUESTS_CA_BUNDLE")).isEqualTo(expected);
    assertThat(run(box, "cat $NODE_EXTRA_CA_CERTS")).isEqualTo(ours.strip());
    assertThat(run(box, "update-ca-certificates --fresh >&2; cat $SSL_CERT_FILE"))
        .isEqualTo(expected);
  }

  @Test
  void everyUserCanReadWhatWasAdded() {
    String added = "/etc/postern /etc/ssl/certs /etc/hosts /etc/resolv.conf /usr/local/share";

    assertThat(run(box, "find " + added + " ! -perm -o=r -o ! -user root")).isEmpty();
  }

  @Test
  void aJdkThatWasOnlyUnpackedTrustsTheProxysRoot() throws IOException {
    serve();
    String program =
        "void main() throws Exception { URI.create(\"https://localhost\").toURL().openStream(); }";
    String java = TestNode.javaHome() + "/bin/java Get.java";

    run(box, "echo '" + program + "' >Get.java; " + java);
    assertThat(Outcome.of(box, bash("env -i " + java)).stderr()).contains("SSLHandshakeException");
  }

  /** Serves TLS in the sandbox, with the root as its own certificate. */
  private void serve() throws IOException {
    run(
        box,
        "cd %s; openssl s_server -www -accept 443 -cert root.crt -key root.key &"
                .formatted(node.shared())
            + " until curl -sk https://localhost; do sleep .1; done");
  }
}
