package dev.postern.peer;

import com.google.common.hash.Hashing;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One of Postern's processes, as the DNS name in its certificate identifies it. */
public sealed interface Peer {
  String certifiedName();

  /** Whom a certificate from the services' CA stands for, if anyone. */
  static Optional<Peer> certifiedBy(X509Certificate certificate) {
    // Every node holds a key that can sign for any node's name, so the name is checked, not taken.
    String digest = Hashing.sha256().hashBytes(certificate.getPublicKey().getEncoded()).toString();
    int dnsName = 2; // RFC 5280, section 4.2.1.6
    try {
      var alternatives = certificate.getSubjectAlternativeNames();
      var names = alternatives == null ? List.of() : List.copyOf(alternatives);
      return Stream.of(new Api(), new Secrets(), new Node(digest.substring(0, 32)))
          .map(Peer.class::cast)
          .filter(peer -> names.equals(List.of(List.of(dnsName, peer.certifiedName()))))
          .findFirst();
    } catch (CertificateParsingException _) {
      return Optional.empty();
    }
  }

  /** Any replica of sandbox-api. */
  record Api() implements Peer {
    @Override
    public String certifiedName() {
      return "sandbox-api.postern.internal";
    }
  }

  /** Any replica of secrets-service. */
  record Secrets() implements Peer {
    @Override
    public String certifiedName() {
      return "secrets-service.postern.internal";
    }
  }

  /** One proxy-node. Its id is a digest of its public key, so no other key can claim the name. */
  record Node(String id) implements Peer {
    @Override
    public String certifiedName() {
      return id + ".node.postern.internal";
    }
  }
}
