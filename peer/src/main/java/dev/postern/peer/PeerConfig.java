package dev.postern.peer;

import io.quarkus.arc.Unremovable;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.microprofile.config.spi.Converter;

/** This service's identity among its peers. */
@Unremovable // so that it is checked where only Quarkus reads it
@ConfigMapping(prefix = "postern.tls")
public interface PeerConfig {
  /** Holds {@code tls.crt}, {@code tls.key} (PKCS #8) and the services' CA, {@code ca.crt}. */
  @WithConverter(Complete.class)
  Path dir();

  /** Refuses a folder that lacks one of them. */
  final class Complete implements Converter<Path> {
    @Override
    public Path convert(String dir) {
      for (String file : List.of("tls.crt", "tls.key", "ca.crt")) {
        if (!Files.isReadable(Path.of(dir, file))) {
          throw new IllegalArgumentException("POSTERN_TLS_DIR has no readable " + file);
        }
      }
      return Path.of(dir);
    }
  }
}
