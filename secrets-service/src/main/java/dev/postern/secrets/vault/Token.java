package dev.postern.secrets.vault;

import static dev.postern.secrets.vault.Vault.await;

import io.grpc.StatusRuntimeException;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.vault.client.VaultClient;
import io.quarkus.vault.client.api.auth.token.VaultAuthToken;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Keeps this service's periodic token alive. The service is ready while Vault accepts it. */
@Singleton
@Readiness
class Token implements HealthCheck {
  private final VaultAuthToken token;

  Token(VaultClient vault) {
    token = vault.auth().token();
  }

  @Scheduled(every = "${postern.vault.renew-every:5m}", delayed = "${postern.vault.renew-every:5m}")
  void renew() {
    await(token.renewSelf(null));
  }

  @Override
  public HealthCheckResponse call() {
    var check = HealthCheckResponse.named("Vault");
    try {
      await(token.lookupSelf());
      return check.up().build();
    } catch (StatusRuntimeException e) {
      return check.down().withData("reason", e.getMessage()).build();
    }
  }
}
