package dev.postern.secrets;

import dev.postern.peer.LocalStack;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.Map;

/** A Vault on disk, and the token of least privilege that the bootstrap gives this service. */
public class RealVault implements QuarkusTestResourceLifecycleManager {
  @Override
  public Map<String, String> start() {
    LocalStack.erase();
    LocalStack.up("vault");
    Map<String, String> settings = LocalStack.settings("secrets-service");
    settings.put("postern.vault.renew-every", "1s");
    return settings;
  }

  @Override
  public void stop() {
    LocalStack.erase();
  }
}
