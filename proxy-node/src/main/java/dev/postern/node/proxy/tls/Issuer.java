package dev.postern.node.proxy.tls;

import com.google.common.collect.Comparators;
import com.google.common.net.InetAddresses;
import dev.postern.policy.Address;
import dev.postern.policy.Host;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;

/** This node's intermediate CA. Its key is never written anywhere. */
public final class Issuer {
  /** How far behind ours a client's clock may be. */
  private static final Duration BACKDATING = Duration.ofHours(1);

  private static final Duration LEAF_LIFE = Duration.ofDays(1);
  private static final int MAX_COMMON_NAME = 64; // RFC 5280, ub-common-name
  private static final SecureRandom RANDOM = new SecureRandom();

  private final PrivateKey key;
  private final X509Certificate certificate;
  private final X509Certificate root;

  Issuer(PrivateKey key, X509Certificate certificate, X509Certificate root) {
    this.key = key;
    this.certificate = certificate;
    this.root = root;
  }

  X509Certificate certificate() {
    return certificate;
  }

  X509Certificate root() {
    return root;
  }

  /** A certificate for this one host, with dates inside its issuer's. */
  X509Certificate certify(Host host, PublicKey leafKey, Instant now)
      throws GeneralSecurityException, IOException {
    Instant from = Comparators.max(now.minus(BACKDATING), certificate.getNotBefore().toInstant());
    Instant until = Comparators.min(now.plus(LEAF_LIFE), certificate.getNotAfter().toInstant());
    String name =
        host instanceof Address address
            ? InetAddresses.toAddrString(address.ip())
            : host.toString();
    var subject =
        new X500Principal(
            name.length() <= MAX_COMMON_NAME ? "CN=" + name + ",O=Postern" : "O=Postern");
    var alternativeName =
        new GeneralName(
            host instanceof Address ? GeneralName.iPAddress : GeneralName.dNSName, name);
    var ids = new JcaX509ExtensionUtils();
    byte[] issuerKeyId =
        SubjectKeyIdentifier.fromExtensions(
                new JcaX509CertificateHolder(certificate).getExtensions())
            .getKeyIdentifier();
    var leaf =
        new JcaX509v3CertificateBuilder(
                certificate,
                new BigInteger(127, RANDOM),
                Date.from(from),
                Date.from(until),
                subject,
                leafKey)
            .addExtension(
                Extension.subjectAlternativeName, false, new GeneralNames(alternativeName))
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(
                Extension.extendedKeyUsage,
                false,
                new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
            .addExtension(
                Extension.subjectKeyIdentifier, false, ids.createSubjectKeyIdentifier(leafKey))
            .addExtension(
                Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(issuerKeyId));
    return new JcaX509CertificateConverter().getCertificate(leaf.build(Keys.signer(key)));
  }
}
