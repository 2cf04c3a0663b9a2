package dev.postern.peer;

import com.google.common.net.HostAndPort;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.config.Config;

/** Checks the settings that say where a peer is, since nothing reads them before the first call. */
class Addresses {
  void check(@Observes @Priority(0) StartupEvent start, Config config) {
    for (String peer : List.of("API", "SECRETS", "NODE")) {
      String property = "postern." + peer.toLowerCase(Locale.ROOT) + ".address";
      if (!config.getOptionalValue(property, String.class).map(Addresses::isValid).orElse(true)) {
        throw new ConfigurationException("POSTERN_" + peer + "_ADDRESS: write HOST:PORT");
      }
    }
  }

  private static boolean isValid(String text) {
    try {
      return text.matches("[\\w.:\\[\\]-]+") && HostAndPort.fromString(text).hasPort();
    } catch (IllegalArgumentException _) {
      return false;
    }
  }
}
