package dev.postern.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.peer.LocalStack;
import dev.postern.proto.ListSecretsRequest;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.UUID;
import org.junit.jupiter.api.Test;

@QuarkusTest
class VaultTest extends ServiceTest {
  @Test
  void theTokensEndKeepsMovingAway() throws InterruptedException {
    String first = tokenExpiry();
    while (tokenExpiry().equals(first)) {
      Thread.sleep(100);
    }
    assertThat(tokenExpiry()).isGreaterThan(first);
  }

  @Test
  void aSealedVaultIsAnOutageThatEndsWhenItIsUnsealed() throws IOException {
    var list = ListSecretsRequest.newBuilder().setWorkspaceId(UUID.randomUUID().toString()).build();
    LocalStack.vault("operator seal");
    try {
      assertRefused("UNAVAILABLE: Vault is sealed", () -> api.listSecrets(list));
      assertThat(health("ready")).isEqualTo(503);
      assertThat(health("live")).isEqualTo(200);
    } finally {
      LocalStack.up("vault");
    }
    assertThat(api.listSecrets(list).getKeysList()).isEmpty();
    assertThat(health("ready")).isEqualTo(200);
  }

  private static String tokenExpiry() {
    return LocalStack.vault(
        "write -field=expire_time auth/token/lookup token=- < <(printf %s $(<vault/keys/secrets-service-token))");
  }

  private static int health(String kind) throws IOException {
    URI uri =
        URI.create("http://" + LocalStack.address("secrets-service-health") + "/q/health/" + kind);
    return ((HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY)).getResponseCode();
  }
}
