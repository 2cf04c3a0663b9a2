package dev.postern.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.postern.peer.LocalStack;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.Map;

/** Real PostgreSQL and Vault, and the packaged secrets service. */
public class Dependencies implements QuarkusTestResourceLifecycleManager {
  public static final String OPERATOR_KEY = "the-operators-key";

  @Override
  public Map<String, String> start() {
    LocalStack.erase();
    LocalStack.up("postgres vault secrets-service");
    Map<String, String> settings = LocalStack.settings("sandbox-api");
    settings.put("quarkus.http.test-port", settings.get("quarkus.http.port"));
    settings.put("quarkus.scheduler.enabled", "false"); // Tests run the sweepers themselves.
    settings.put(
        "postern.operator-key-sha256", Hashing.sha256().hashString(OPERATOR_KEY, UTF_8).toString());
    return settings;
  }

  @Override
  public void stop() {
    LocalStack.erase();
  }
}
