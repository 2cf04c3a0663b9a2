package dev.postern.peer;

import io.grpc.util.AdvancedTlsX509TrustManager;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;

/** Beyond the chain and the name: a server's certificate must stand for a {@link Peer}. */
final class ServerTrust implements AdvancedTlsX509TrustManager.SslSocketAndEnginePeerVerifier {
  private ServerTrust() {}

  static TrustManager under(Path ca) throws IOException {
    try {
      var trust =
          AdvancedTlsX509TrustManager.newBuilder()
              .setSslSocketAndEnginePeerVerifier(new ServerTrust())
              .build();
      trust.updateTrustCredentials(ca.toFile());
      return trust;
    } catch (GeneralSecurityException e) {
      throw new IOException("POSTERN_TLS_DIR: can't read " + ca, e);
    }
  }

  @Override
  public void verifyPeerCertificate(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    verify(chain[0]);
  }

  @Override
  public void verifyPeerCertificate(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    verify(chain[0]);
  }

  private static void verify(X509Certificate certificate) throws CertificateException {
    if (Peer.certifiedBy(certificate).isEmpty()) {
      throw new CertificateException("the server's name is not that of its key");
    }
  }
}
