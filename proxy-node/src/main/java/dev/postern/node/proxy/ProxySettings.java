package dev.postern.node.proxy;

import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The operator's settings for the proxy. */
@Singleton
record ProxySettings(
    Optional<Path> hostsFile,
    Optional<Path> upstreamCaFile,
    Optional<String> privateCidrs,
    Set<Integer> ownPorts) {
  // On a component, a qualifier would reach the accessor too, and make it a producer.
  ProxySettings(
      @ConfigProperty(name = "postern.hosts-file") Optional<Path> hostsFile,
      @ConfigProperty(name = "postern.upstream-ca-file") Optional<Path> upstreamCaFile,
      @ConfigProperty(name = "postern.private-cidrs") Optional<String> privateCidrs,
      @ConfigProperty(name = "postern.own-ports") Set<Integer> ownPorts) {
    this.hostsFile = hostsFile;
    this.upstreamCaFile = upstreamCaFile;
    this.privateCidrs = privateCidrs;
    this.ownPorts = ownPorts;
  }
}
