package dev.postern.node.proxy.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps this node supplied with an intermediate CA: good for seven days, and renewed daily. */
public final class Authority {
  private static final Duration RENEW_AFTER = Duration.ofDays(1);

  /** The proxy's root CA, whose key stays in Vault. */
  public interface Root {
    /** Gives the new certificate and then the root's own, as PEM. */
    String sign(String requestPem);
  }

  private record Held(Issuer issuer, Instant since) {}

  private final Root root;
  private final InstantSource clock;
  private volatile @Nullable Held held;

  public Authority(Root root, InstantSource clock) {
    this.root = root;
    this.clock = clock;
  }

  /** Never blocks. Empty until the first {@link #renewIfDue} succeeds. */
  public Optional<Issuer> issuer() {
    return Optional.ofNullable(held).map(Held::issuer);
  }

  /** The root's certificate. Asks for an intermediate only if there is none at all. */
  public X509Certificate rootCertificate() {
    return issuer().orElseGet(this::renewIfDue).root();
  }

  /** If this throws, the old intermediate stays in use. */
  public synchronized Issuer renewIfDue() {
    Instant now = clock.instant();
    Held current = held;
    if (current == null
        || Duration.between(current.since(), now).abs().compareTo(RENEW_AFTER) >= 0) {
      current = new Held(request(), now);
      held = current;
    }
    return current.issuer();
  }

  private Issuer request() {
    try {
      KeyPair keys = Keys.generate();
      List<X509Certificate> chain =
          Keys.certificates(root.sign(Keys.signingRequest(keys)).getBytes(US_ASCII));
      return new Issuer(keys.getPrivate(), chain.getFirst(), chain.getLast());
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("can't get an intermediate CA", e);
    }
  }
}
