package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Each gRPC service answers the peer that it is for, and nobody else. */
@ParameterizedClass
@CsvSource({
  "sandbox-api,     Control/Fetch,       proxy-node,  secrets-service",
  "secrets-service, NodeSecrets/Resolve, proxy-node,  sandbox-api",
  "proxy-node,      Node/Sync,           sandbox-api, proxy-node"
})
class MutualTlsTest extends EndToEnd {
  private static final String PERMISSION_DENIED = "grpc-status: 7";
  private static final String UNIMPLEMENTED = "grpc-status: 12";
  private static final String UNAUTHENTICATED = "grpc-status: 16";

  private final String server;
  private final String method;
  private final String caller;
  private final String otherPeer;
  @TempDir Path dir;

  MutualTlsTest(String server, String method, String caller, String otherPeer) {
    this.server = server;
    this.method = method;
    this.caller = caller;
    this.otherPeer = otherPeer;
  }

  @Test
  void itsOwnCallerIsServed() {
    assertThat(callAs(tls(caller)).output())
        .contains("grpc-status")
        .doesNotContain(PERMISSION_DENIED, UNIMPLEMENTED, UNAUTHENTICATED);
  }

  @Test
  void anotherOfPosternsServicesIsDenied() {
    assertThat(callAs(tls(otherPeer)).output()).contains(PERMISSION_DENIED);
  }

  @Test
  void aClientWithNoCertificateGetsNoAnswer() {
    assertNoAnswer(call());
  }

  @Test
  void theRightNameFromAnotherCaGetsNoAnswer() {
    TestCa.Identity stranger = internet.ca().issue(certifiedName(caller));
    Host.write(dir.resolve("tls.crt"), stranger.certificatePem());
    Host.write(dir.resolve("tls.key"), stranger.keyPem());

    assertNoAnswer(callAs(dir));
  }

  private static void assertNoAnswer(Result result) {
    assertThat(result.exitCode()).isNotZero();
    assertThat(result.stdout()).isEmpty();
  }

  private Result callAs(Path identity) {
    return call("--cert", identity + "/tls.crt", "--key", identity + "/tls.key");
  }

  /** Sends an empty message, and prints the reply's headers and trailers. */
  private Result call(String... options) {
    String authority = certifiedName(server) + ":" + stack.port(server);
    var curl = new ArrayList<>(List.of("curl", "-qsS", "--noproxy", "*", "--http2"));
    curl.addAll(List.of("--cacert", tls(server) + "/ca.crt"));
    curl.addAll(List.of("--resolve", authority + ":127.0.0.1"));
    curl.addAll(List.of("-H", "Content-Type: application/grpc", "-H", "TE: trailers"));
    curl.addAll(List.of("-H", "Content-Length:")); // gRPC clients send none.
    curl.addAll(List.of("--data-binary", "@" + Host.write(dir.resolve("message"), "\0".repeat(5))));
    curl.addAll(List.of("--dump-header", "-", "--output", "/dev/null"));
    curl.addAll(List.of(options));
    curl.add("https://" + authority + "/postern." + method);
    return Host.run(Map.of(), curl);
  }

  private static Path tls(String service) {
    return stack.home().resolve("tls").resolve(service);
  }

  private static String certifiedName(String service) {
    String certificate = tls(service) + "/tls.crt";
    return Host.run("openssl", "x509", "-in", certificate, "-noout", "-ext", "subjectAltName")
        .output()
        .replaceAll("(?s).*DNS:", "");
  }
}
