package dev.postern.secrets.vault;

import io.quarkus.runtime.StartupEvent;
import io.quarkus.vault.runtime.VaultConfigHolder;
import io.quarkus.vault.runtime.config.VaultRuntimeConfig;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;

/**
 * The Vault extension reads its settings before the files in {@code quarkus.config.locations} are
 * loaded. This gives it the final ones, so no client may be made until the service has started.
 */
class ClientSettings {
  void apply(
      @Observes @Priority(0) StartupEvent start,
      VaultConfigHolder holder,
      VaultRuntimeConfig config) {
    holder.setVaultRuntimeConfig(config);
  }
}
