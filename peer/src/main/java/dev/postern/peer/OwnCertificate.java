package dev.postern.peer;

import io.grpc.util.AdvancedTlsX509KeyManager;
import io.grpc.util.CertificateUtils;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import javax.net.ssl.KeyManager;

/** This service's certificate and key, which may be replaced on disk while it runs. */
@Singleton
public class OwnCertificate {
  private final Path dir;
  private final AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
  private volatile List<X509Certificate> chain = List.of();

  public OwnCertificate(PeerConfig config) throws IOException {
    dir = config.dir();
    reload();
  }

  /** Shows the newest certificate in each handshake. */
  public KeyManager keys() {
    return keys;
  }

  /** The services' CA. */
  public Path ca() {
    return dir.resolve("ca.crt");
  }

  Instant end() {
    return chain.stream()
        .map(each -> each.getNotAfter().toInstant())
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  /** Whether there is a new one. If this throws, the old one stays. */
  final boolean reload() throws IOException {
    try (var certificates = Files.newInputStream(dir.resolve("tls.crt"));
        var key = Files.newInputStream(dir.resolve("tls.key"))) {
      X509Certificate[] found = CertificateUtils.getX509Certificates(certificates);
      if (found.length == 0) {
        throw new IOException("POSTERN_TLS_DIR: tls.crt is empty");
      }
      if (chain.equals(List.of(found))) {
        return false;
      }
      keys.updateIdentityCredentials(found, CertificateUtils.getPrivateKey(key));
      chain = List.of(found);
      return true;
    } catch (GeneralSecurityException e) {
      throw new IOException("POSTERN_TLS_DIR: can't read tls.crt or tls.key", e);
    }
  }
}
