package dev.postern.node.proxy.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.policy.Host;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeavesTest {
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private boolean vaultIsUp = true;
  private final Authority authority = new Authority(this::sign, () -> now);
  private final Leaves leaves = new Leaves(() -> authority.issuer().orElseThrow(), () -> now);

  LeavesTest() throws GeneralSecurityException {}

  @BeforeEach
  void getAnIntermediate() {
    authority.renewIfDue();
  }

  @AfterEach
  void releaseTheContexts() {
    leaves.close();
  }

  @Test
  void aLeafIsKeptUntilTheWallClockNearsItsEnd() throws Exception {
    X509Certificate first = shownFor("api.test");
    assertThat(shownFor("api.test")).isEqualTo(first);

    now = first.getNotAfter().toInstant().plusSeconds(1);

    assertThat(shownFor("api.test").getNotAfter()).isAfter(now);
  }

  @Test
  void withVaultDownForSixDaysLeavesStillComeAndEndWithTheirIssuer() throws Exception {
    vaultIsUp = false;
    now = now.plus(Duration.ofDays(6).plusHours(1));
    assertThatThrownBy(authority::renewIfDue).hasMessage("sealed");

    assertThat(shownFor("api.test").getNotAfter())
        .isAfter(now)
        .isEqualTo(authority.issuer().orElseThrow().certificate().getNotAfter());
    assertThat(leaves.canIssue()).isTrue();

    now = now.plus(Duration.ofDays(1));
    assertThat(leaves.canIssue()).isFalse();
    vaultIsUp = true;
    authority.renewIfDue();
    assertThat(leaves.canIssue()).isTrue();
  }

  @Test
  void theIntermediateIsRenewedDailyAndLeavesFollowIt() throws Exception {
    Issuer first = authority.renewIfDue();
    now = now.plus(Duration.ofHours(23));
    X509Certificate before = shownFor("api.test");
    assertThat(authority.renewIfDue()).isSameAs(first);

    now = now.plus(Duration.ofHours(1));

    assertThat(authority.renewIfDue()).isNotSameAs(first);
    assertThat(shownFor("api.test")).isNotEqualTo(before);
  }

  @Test
  void anAddressAndANameTooLongForACommonNameAreCertified() throws Exception {
    String longName = "a".repeat(63) + ".test";
    assertThat(shownFor(longName).getSubjectAlternativeNames())
        .containsExactly(List.of(2, longName));
    assertThat(shownFor("203.0.113.1").getSubjectAlternativeNames())
        .containsExactly(List.of(7, "203.0.113.1"));
  }

  /** The certificate that a client is shown in a real handshake. */
  private X509Certificate shownFor(String host) throws Exception {
    var allocator = ByteBufAllocator.DEFAULT;
    SslHandler tls =
        SslContextBuilder.forClient()
            .sslProvider(SslProvider.JDK)
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .build()
            .newHandler(allocator);
    var server = new EmbeddedChannel(leaves.serverFor(Host.parse(host), allocator));
    var client = new EmbeddedChannel(tls);
    for (int flight = 0; flight < 3; flight++) {
      pass(client, server);
      pass(server, client);
    }
    var shown = (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
    server.finishAndReleaseAll();
    client.finishAndReleaseAll();
    return shown;
  }

  private static void pass(EmbeddedChannel from, EmbeddedChannel to) {
    while (!from.outboundMessages().isEmpty()) {
      to.writeInbound(from.outboundMessages().remove());
    }
  }

  private String sign(String requestPem) {
    if (!vaultIsUp) {
      throw new IllegalStateException("sealed");
    }
    try {
      var request =
          (PKCS10CertificationRequest) new PEMParser(new StringReader(requestPem)).readObject();
      var key = request.getSubjectPublicKeyInfo();
      byte[] certificate =
          new X509v3CertificateBuilder(
                  request.getSubject(),
                  BigInteger.ONE,
                  Date.from(now),
                  Date.from(now.plus(Duration.ofDays(7))),
                  request.getSubject(),
                  key)
              .addExtension(
                  Extension.subjectKeyIdentifier,
                  false,
                  new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key))
              .build(Keys.signer(Keys.generate().getPrivate()))
              .getEncoded();
      return "-----BEGIN CERTIFICATE-----\n"
          + Base64.getMimeEncoder().encodeToString(certificate)
          + "\n-----END CERTIFICATE-----\n";
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
