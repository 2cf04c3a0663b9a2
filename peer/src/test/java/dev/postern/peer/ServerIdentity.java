package dev.postern.peer;

import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.nio.file.Path;
import java.util.Map;

/** Makes the service under test the API, under a new CA. */
public class ServerIdentity implements QuarkusTestResourceLifecycleManager {
  private static final Path TARGET = Path.of("target").toAbsolutePath();
  private static final Path DIR = TARGET.resolve("identities");

  static Identities ca() {
    return new Identities(DIR.resolve("ca.crt"), DIR.resolve("ca.key"));
  }

  @Override
  public Map<String, String> start() {
    Identities.shell(TARGET, "mkdir -p identities");
    Path tls = Identities.newCa(DIR).issue(new Peer.Api().certifiedName());
    return Map.of("postern.tls.dir", tls.toString());
  }

  @Override
  public void stop() {
    Identities.shell(TARGET, "rm -r identities");
  }
}
