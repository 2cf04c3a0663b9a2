package dev.postern.node.proxy.tls;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.postern.policy.Host;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Lets the proxy speak TLS as any host, with a certificate for that host alone. */
public final class Leaves implements AutoCloseable {
  private static final int MAX_CACHED = 2_048;

  /** For each leaf. Only a client that takes no ticket needs one kept. */
  private static final int MAX_SESSIONS = 8;

  /** Owns a reference to its context. Each handler holds another. */
  private record Leaf(SslContext context, Issuer issuer, Instant made, Instant renewAt) {}

  private final Supplier<Issuer> issuer;
  private final InstantSource clock;
  private final KeyPair keys;
  private final Cache<Host, Leaf> cache =
      Caffeine.newBuilder()
          .maximumSize(MAX_CACHED)
          .executor(Runnable::run)
          .<Host, Leaf>removalListener(
              (_, leaf, _) -> ReferenceCountUtil.release(requireNonNull(leaf).context()))
          .build();

  public Leaves(Supplier<Issuer> issuer, InstantSource clock) throws GeneralSecurityException {
    this.issuer = issuer;
    this.clock = clock;
    keys = Keys.generate();
  }

  /** False once the intermediate has ended. */
  public boolean canIssue() {
    return clock.instant().isBefore(issuer.get().certificate().getNotAfter().toInstant());
  }

  public SslHandler serverFor(Host host, ByteBufAllocator allocator) {
    var handler = new AtomicReference<SslHandler>();
    // Inside compute, so that no eviction frees the context before the handler has its reference.
    cache
        .asMap()
        .compute(
            host,
            (_, cached) -> {
              Leaf leaf = cached != null && isFresh(cached) ? cached : issue(host);
              handler.set(leaf.context().newHandler(allocator));
              return leaf;
            });
    return requireNonNull(handler.get());
  }

  /** By the wall clock, which jumps when a laptop wakes, as the cache's own would not. */
  private boolean isFresh(Leaf leaf) {
    Instant now = clock.instant();
    return leaf.issuer().equals(issuer.get())
        && !now.isBefore(leaf.made())
        && now.isBefore(leaf.renewAt());
  }

  private Leaf issue(Host host) {
    Issuer by = issuer.get();
    Instant now = clock.instant();
    try {
      X509Certificate leaf = by.certify(host, keys.getPublic(), now);
      SslContext context =
          BoringSsl.build(
              SslContextBuilder.forServer(keys.getPrivate(), leaf, by.certificate())
                  .keyStoreType(
                      "JKS") // never stored; PKCS #12 would spend milliseconds on a password
                  .sessionCacheSize(MAX_SESSIONS)
                  .trustManager(by.root()),
              BoringSsl.HTTP_2_OR_1);
      Duration life = Duration.between(now, leaf.getNotAfter().toInstant());
      return new Leaf(context, by, now, now.plus(life.dividedBy(2)));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("can't make a certificate for " + host, e);
    }
  }

  @Override
  public void close() {
    cache.invalidateAll();
  }
}
