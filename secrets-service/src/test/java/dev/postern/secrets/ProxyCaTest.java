package dev.postern.secrets;

import static dev.postern.peer.Identities.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.SignIntermediateReply;
import dev.postern.proto.SignIntermediateRequest;
import io.quarkus.test.junit.QuarkusTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@QuarkusTest
class ProxyCaTest extends ServiceTest {
  @Test
  void anIntermediateHasTheCallersNameSignsNoCaAndVerifiesOnASlowClock(@TempDir Path dir)
      throws Exception {
    shell(
        dir,
        "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out csr"
            + " -subj /CN=chosen -addext basicConstraints=CA:TRUE,pathlen:5");
    SignIntermediateReply reply = sign(Files.readString(dir.resolve("csr")));
    Files.writeString(dir.resolve("root"), reply.getRootPem());
    Path file = Files.writeString(dir.resolve("intermediate"), reply.getCertificatePem());

    long earlier = Instant.now().minus(Duration.ofMinutes(5)).getEpochSecond();
    assertThat(
            shell(
                dir,
                "openssl verify -x509_strict -CAfile root -attime " + earlier + " intermediate"))
        .contains("OK");
    try (var pem = Files.newInputStream(file)) {
      var certificate =
          (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem);
      assertThat(certificate.getSubjectX500Principal().getName())
          .isEqualTo("CN=Postern node " + NODE.id());
      assertThat(certificate.getBasicConstraints()).isZero();
      assertThat(
              Duration.between(
                      certificate.getNotBefore().toInstant(), certificate.getNotAfter().toInstant())
                  .toDays())
          .isEqualTo(7);
    }
  }

  @Test
  void aMalformedRequestIsARefusalAndNotAnOutage() {
    assertRefused("INVALID_ARGUMENT", () -> sign("not PEM"));
  }

  private SignIntermediateReply sign(String csr) {
    return node.signIntermediate(SignIntermediateRequest.newBuilder().setCsrPem(csr).build());
  }
}
