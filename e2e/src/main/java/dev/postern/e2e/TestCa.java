package dev.postern.e2e;

import static java.time.temporal.ChronoUnit.DAYS;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A root CA on P-256. The node trusts {@link Internet#ca()}, and no other instance. */
public final class TestCa {
  /** A certificate and its PKCS #8 key. */
  public record Identity(String certificatePem, String keyPem) {
    public PemKeyCertOptions options() {
      return new PemKeyCertOptions()
          .setCertValue(Buffer.buffer(certificatePem))
          .setKeyValue(Buffer.buffer(keyPem));
    }
  }

  private static final SecureRandom RANDOM = new SecureRandom();

  private final X500Name name = new X500Name("CN=Test CA " + UUID.randomUUID());
  private final KeyPair keys = Unchecked.get(TestCa::newKeys);
  private final String rootPem = Unchecked.get(this::root);

  public String rootPem() {
    return rootPem;
  }

  /** A valid certificate for a host name or an address. */
  public Identity issue(String host) {
    return Unchecked.get(() -> leaf(host, 7));
  }

  /** A certificate whose only fault is that it ended yesterday. */
  public Identity issueExpired(String host) {
    return Unchecked.get(() -> leaf(host, -1));
  }

  private String root() throws IOException, GeneralSecurityException, OperatorCreationException {
    return sign(
        draft(name, keys, 30)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
  }

  private Identity leaf(String host, int daysLeft)
      throws IOException, GeneralSecurityException, OperatorCreationException {
    KeyPair subject = newKeys();
    int kind = IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName;
    var names = new GeneralNames(new GeneralName(kind, host));
    var certificate =
        draft(new X500Name("O=Test origin"), subject, daysLeft)
            .addExtension(Extension.subjectAlternativeName, false, names);
    return new Identity(sign(certificate), pem(new JcaPKCS8Generator(subject.getPrivate(), null)));
  }

  private X509v3CertificateBuilder draft(X500Name subject, KeyPair subjectKeys, int daysLeft)
      throws IOException, GeneralSecurityException {
    var ids = new JcaX509ExtensionUtils();
    var key = SubjectPublicKeyInfo.getInstance(subjectKeys.getPublic().getEncoded());
    return new X509v3CertificateBuilder(
            name, new BigInteger(120, RANDOM), inDays(-7), inDays(daysLeft), subject, key)
        .addExtension(Extension.subjectKeyIdentifier, false, ids.createSubjectKeyIdentifier(key))
        .addExtension(
            Extension.authorityKeyIdentifier,
            false,
            ids.createAuthorityKeyIdentifier(keys.getPublic()));
  }

  private String sign(X509v3CertificateBuilder draft)
      throws IOException, OperatorCreationException {
    return pem(
        draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
  }

  private static Time inDays(int days) {
    return new Time(Date.from(Instant.now().plus(days, DAYS)));
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    var generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  private static String pem(Object value) throws IOException {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(value);
    }
    return text.toString();
  }
}
