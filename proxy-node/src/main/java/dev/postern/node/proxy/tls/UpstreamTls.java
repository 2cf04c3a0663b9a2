package dev.postern.node.proxy.tls;

import com.google.common.base.Throwables;
import dev.postern.node.PublicRoots;
import dev.postern.node.proxy.upstream.Quiet;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Reason;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** TLS to origins, with the certificate and its name always verified. */
public final class UpstreamTls implements AutoCloseable {
  /** An origin chooses how large each is. */
  private static final int MAX_SESSIONS = 1_024;

  private final List<X509Certificate> extraRoots;
  private final SslContext http1;
  private final SslContext http2;

  /** Trusts the public roots, and those in the operator's file. */
  public UpstreamTls(Optional<Path> caFile) throws GeneralSecurityException, SSLException {
    extraRoots = caFile.map(UpstreamTls::read).orElse(List.of());

    var roots = new ArrayList<>(extraRoots);
    roots.addAll(PublicRoots.all());
    var builder =
        SslContextBuilder.forClient()
            .sessionCacheSize(MAX_SESSIONS)
            .trustManager(roots)
            .endpointIdentificationAlgorithm("HTTPS");
    http1 = BoringSsl.build(builder, BoringSsl.HTTP_1);
    http2 = BoringSsl.build(builder, BoringSsl.HTTP_2_OR_1);
  }

  public List<X509Certificate> extraRoots() {
    return extraRoots;
  }

  /** Fails with {@link Refused}, having closed the channel. */
  public Future<Channel> handshake(Channel channel, Destination origin, boolean offerHttp2) {
    SslHandler tls =
        (offerHttp2 ? http2 : http1)
            .newHandler(channel.alloc(), origin.host().toString(), origin.port());
    Promise<Channel> done = channel.eventLoop().newPromise();
    ChannelHandler quiet = new Quiet();
    channel.pipeline().addLast(tls, quiet);
    tls.handshakeFuture()
        .addListener(handshake -> {
          if (handshake.isSuccess()) {
            channel.pipeline().remove(quiet);
            done.setSuccess(channel);
          } else {
            channel.close();
            done.setFailure(explain(handshake.cause(), origin));
          }
        });
    return done;
  }

  public static boolean choseHttp2(Channel channel) {
    return ApplicationProtocolNames.HTTP_2.equals(
        channel.pipeline().get(SslHandler.class).applicationProtocol());
  }

  private static Refused explain(Throwable failure, Destination origin) {
    if (failure instanceof SslHandshakeTimeoutException) {
      return new Refused(Reason.TIMED_OUT, origin + " did not finish its TLS handshake in time");
    }
    if (Throwables.getCausalChain(failure).stream()
        .anyMatch(CertificateException.class::isInstance)) {
      return new Refused(
          Reason.UPSTREAM_CERTIFICATE,
          "the certificate of "
              + origin
              + " is expired, for another name, or from an unknown CA (see POSTERN_UPSTREAM_CA_FILE)");
    }
    return new Refused(Reason.UPSTREAM_TLS_FAILED, "the TLS handshake with " + origin + " failed");
  }

  private static List<X509Certificate> read(Path file) {
    try {
      List<X509Certificate> roots = Keys.certificates(Files.readAllBytes(file));
      if (roots.isEmpty()) {
        throw new CertificateException("it holds no certificate");
      }
      return roots;
    } catch (IOException | CertificateException e) {
      throw new InvalidInput("POSTERN_UPSTREAM_CA_FILE: can't read " + file + ": " + e);
    }
  }

  @Override
  public void close() {
    ReferenceCountUtil.release(http1);
    ReferenceCountUtil.release(http2);
  }
}
