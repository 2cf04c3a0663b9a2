package dev.postern.peer;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;

/** This service's identity among its peers. */
@ConfigMapping(prefix = "postern.tls")
public interface PeerConfig {
  /** Holds {@code tls.crt}, {@code tls.key} (PKCS #8) and the services' CA, {@code ca.crt}. */
  Path dir();
}
