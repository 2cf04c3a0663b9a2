package dev.postern.secrets.vault;

import com.google.common.base.Throwables;
import dev.postern.peer.Dependency;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.vault.client.VaultClient;
import io.quarkus.vault.client.VaultClientException;
import io.quarkus.vault.runtime.config.VaultRuntimeConfig;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.concurrent.CompletionException;

/** Holds the service's start until Vault takes its login, and ends it if a setting is wrong. */
class VaultWait {
  private static final String URL = "QUARKUS_VAULT_URL";
  private static final String LOGIN =
      "QUARKUS_VAULT_AUTHENTICATION_CLIENT_TOKEN or QUARKUS_VAULT_AUTHENTICATION_KUBERNETES_ROLE";

  /** After {@link ClientSettings}. */
  void await(
      @Observes @Priority(1) StartupEvent start,
      VaultRuntimeConfig config,
      Instance<VaultClient> vault) {
    if (config.url().isEmpty()) {
      throw new ConfigurationException(URL + " is not set");
    }
    if (config.getAuthenticationType() == null && !config.authentication().isDirectClientToken()) {
      throw new ConfigurationException(LOGIN + " must be set");
    }
    Dependency.await("Vault", URL, () -> outage(vault.get()));
  }

  private static Optional<String> outage(VaultClient vault) {
    try {
      vault.auth().token().lookupSelf().toCompletableFuture().join();
      return Optional.empty();
    } catch (CompletionException e) {
      Throwable cause = Throwables.getRootCause(e);
      if (cause instanceof GeneralSecurityException) {
        throw new ConfigurationException(
            "QUARKUS_VAULT_TLS_CA_CERT does not vouch for " + URL + ": " + cause.getMessage());
      }
      if (!(cause instanceof VaultClientException answer) || answer.getStatus() == null) {
        return Optional.of("it does not answer");
      }
      if (answer.getStatus() == 400 || answer.getStatus() == 403) {
        throw new ConfigurationException(
            LOGIN + ": Vault refused it, with status " + answer.getStatus());
      }
      return Optional.of("it is sealed or failing");
    }
  }
}
