package dev.postern.api.callback;

import com.google.common.base.Suppliers;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.Routes;
import dev.postern.api.secret.SecretsClient;
import dev.postern.proto.PublicKeyReply;
import io.quarkus.scheduler.Scheduled;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.Cache;

/**
 * The public key that verifies calls to callbacks. Anyone may ask, so the secrets service is asked
 * at most once a second, and never again once it has answered.
 */
@Path(Routes.JWKS)
public class JwksResource {
  private static final Logger LOG = Logger.getLogger(JwksResource.class);

  record Key(String kty, String crv, String alg, String use, String kid, String x) {}

  record KeySet(List<Key> keys) {}

  private final SecretsClient secrets;
  private final Supplier<Optional<KeySet>> attempt =
      Suppliers.memoizeWithExpiration(this::fetch, Duration.ofSeconds(1));
  private volatile Optional<KeySet> known = Optional.empty();

  JwksResource(SecretsClient secrets) {
    this.secrets = secrets;
  }

  @GET
  @Cache(maxAge = 300)
  @RunOnVirtualThread
  @Described("Get the public key that verifies calls to callbacks")
  public KeySet get() {
    load();
    return known.orElseThrow(() -> ApiError.unavailable("the signing key is out of reach"));
  }

  /** Also runs unasked, so that the key is here before an outage begins. */
  @Scheduled(every = "30s", delayed = "10s")
  void load() {
    if (known.isEmpty()) {
      attempt.get().ifPresent(keys -> known = Optional.of(keys));
    }
  }

  private Optional<KeySet> fetch() {
    try {
      PublicKeyReply key = secrets.publicKey();
      return Optional.of(
          new KeySet(List.of(new Key("OKP", "Ed25519", "EdDSA", "sig", key.getId(), key.getX()))));
    } catch (ApiError outage) {
      LOG.warnf("The signing key is not known yet: %s", outage.getMessage());
      return Optional.empty();
    }
  }
}
