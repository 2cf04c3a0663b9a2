package dev.postern.node.proxy.tls;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.ReferenceCountedOpenSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.util.List;
import javax.net.ssl.SSLException;

/** The TLS settings of both sides of the proxy. */
final class BoringSsl {
  static final List<String> HTTP_1 = List.of(ApplicationProtocolNames.HTTP_1_1);

  static final List<String> HTTP_2_OR_1 =
      List.of(ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1);

  private BoringSsl() {}

  /** The caller releases the context. */
  static SslContext build(SslContextBuilder builder, List<String> protocols) throws SSLException {
    SslContext context =
        builder
            .sslProvider(SslProvider.OPENSSL_REFCNT)
            .option(OpenSslContextOption.USE_TASKS, false) // They would run on the same thread.
            .protocols("TLSv1.3", "TLSv1.2")
            .applicationProtocolConfig(
                new ApplicationProtocolConfig(
                    Protocol.ALPN,
                    SelectorFailureBehavior.NO_ADVERTISE,
                    SelectedListenerFailureBehavior.ACCEPT,
                    protocols))
            .build();
    // A native build can swap in the JDK's engine without a word, at a quarter of the speed.
    if (!(context instanceof ReferenceCountedOpenSslContext boring)) {
      throw new SSLException("the TLS engine is not BoringSSL");
    }
    boring.sessionContext().setTicketKeys(); // none given: BoringSSL makes and rotates its own
    return boring;
  }
}
