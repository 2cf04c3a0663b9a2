package dev.postern.node.proxy;

import com.google.common.base.Ascii;
import dev.postern.node.proxy.tls.UpstreamTls;
import dev.postern.node.proxy.upstream.HostsFile;
import dev.postern.node.proxy.upstream.NodeGuard;
import dev.postern.node.proxy.upstream.UpstreamProxy;
import dev.postern.policy.InvalidInput;
import io.smallrye.config.Expressions;
import jakarta.inject.Singleton;
import java.net.SocketException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.eclipse.microprofile.config.Config;

/** The operator's settings for the proxy. A bad one stops the node at start, and is named. */
@Singleton
class ProxySettings {
  private final Config config;

  ProxySettings(Config config) {
    this.config = config;
  }

  Optional<HostsFile> hostsFile() {
    return text("postern.hosts-file").map(Path::of).map(HostsFile::new);
  }

  UpstreamTls upstreamTls() throws GeneralSecurityException, SSLException {
    return new UpstreamTls(text("postern.upstream-ca-file").map(Path::of));
  }

  NodeGuard guard() throws SocketException {
    return new NodeGuard(
        text("postern.private-cidrs").orElse(""),
        text("postern.internal-cidrs").orElse(""),
        Set.copyOf(config.getValues("postern.own-ports", Integer.class)));
  }

  Optional<UpstreamProxy> upstreamProxy() {
    boolean resolves =
        switch (text("postern.upstream-proxy-resolves").map(Ascii::toLowerCase).orElse("false")) {
          case "true" -> true;
          case "false" -> false;
          default -> throw new InvalidInput("POSTERN_UPSTREAM_PROXY_RESOLVES: write true or false");
        };
    String noProxy = text("postern.upstream-no-proxy").orElse("");
    return text("postern.upstream-proxy").map(url -> UpstreamProxy.parse(url, noProxy, resolves));
  }

  /** Read raw, since a password may hold what looks like an expression. */
  private Optional<String> text(String key) {
    return Optional.ofNullable(
            Expressions.withoutExpansion(() -> config.getConfigValue(key).getValue()))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }
}
