package dev.postern.secrets.vault;

import static dev.postern.secrets.vault.Vault.await;
import static java.util.concurrent.CompletableFuture.completedStage;
import static java.util.concurrent.CompletableFuture.failedStage;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.quarkus.vault.client.VaultClient;
import io.quarkus.vault.client.api.secrets.kv2.VaultSecretsKV2;
import io.quarkus.vault.client.api.secrets.kv2.VaultSecretsKV2UpdateSecretOptions;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** Flat documents of text in Vault's KV store, which keeps no old versions of them. */
@ApplicationScoped // Made on first use, after ClientSettings has run.
public class Documents {
  private static final String MOUNT = "postern";
  private static final int MAX_ATTEMPTS = 50;

  private final VaultSecretsKV2 store;

  Documents(VaultClient vault) {
    store = vault.secrets().kv2(MOUNT);
  }

  public void write(String path, Map<String, String> document, Expiry expiry) {
    expiry.check();
    await(store.updateSecret(path, null, Map.copyOf(document)));
  }

  /**
   * Replaces a document with what follows from it, and starts over if another write comes between.
   */
  public void update(
      String path,
      Expiry expiry,
      Function<Optional<Map<String, String>>, Map<String, String>> change) {
    for (int attempt = 1; ; attempt++) {
      // A delete that was cut short leaves a version with no data. It is read first, so that it
      // can't be a newer one's.
      int version =
          attempt == 1
              ? 0
              : await(unlessMissing(store.readSecretMetadata(path)))
                  .map(found -> found.getCurrentVersion())
                  .orElse(0);
      var old = await(unlessMissing(store.readSecret(path)));
      var unchanged =
          new VaultSecretsKV2UpdateSecretOptions()
              .setCas(old.map(found -> found.getMetadata().getVersion()).orElseGet(() -> version));
      Map<String, Object> document =
          Map.copyOf(change.apply(old.map(found -> text(found.getData()))));
      expiry.check();
      try {
        await(store.updateSecret(path, unchanged, document));
        return;
      } catch (StatusRuntimeException e) {
        if (e.getStatus().getCode() != Status.Code.INVALID_ARGUMENT || attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  public Optional<Map<String, String>> read(String path) {
    return await(startReading(path));
  }

  /** Of replicas that race to create a document, one wins, and all return that one's. */
  public Map<String, String> readOrCreate(String path, Supplier<Map<String, String>> first) {
    return read(path).orElseGet(() -> create(path, first.get()));
  }

  private Map<String, String> create(String path, Map<String, String> document) {
    var onlyIfAbsent = new VaultSecretsKV2UpdateSecretOptions().setCas(0);
    try {
      await(store.updateSecret(path, onlyIfAbsent, Map.copyOf(document)));
      return document;
    } catch (StatusRuntimeException refused) {
      return read(path).orElseThrow(() -> refused);
    }
  }

  /** Reads these documents of a folder all at once. One that does not exist is left out. */
  public Map<String, Map<String, String>> readAll(String folder, Collection<String> names) {
    var reads = names.stream().map(name -> Map.entry(name, startReading(folder + name))).toList();
    Map<String, Map<String, String>> found = new HashMap<>();
    reads.forEach(read -> await(read.getValue()).ifPresent(doc -> found.put(read.getKey(), doc)));
    return found;
  }

  /** The names in a folder, sorted. */
  public List<String> list(String folder) {
    return await(unlessMissing(store.listSecrets(folder))).orElse(List.of()).stream()
        .sorted()
        .toList();
  }

  /** Leaves nothing of the document, not even its name. */
  public void destroy(String path) {
    await(store.deleteSecretMetadata(path));
  }

  public void destroy(String path, Expiry expiry) {
    expiry.check();
    destroy(path);
  }

  private CompletionStage<Optional<Map<String, String>>> startReading(String path) {
    return unlessMissing(store.readSecret(path).thenApply(secret -> text(secret.getData())));
  }

  private static Map<String, String> text(Map<String, Object> data) {
    Map<String, String> document = new HashMap<>();
    data.forEach((field, value) -> document.put(field, value.toString()));
    return document;
  }

  private static <T> CompletionStage<Optional<T>> unlessMissing(CompletionStage<T> call) {
    return call.thenApply(Optional::of)
        .exceptionallyCompose(
            e -> Vault.isNotFound(e) ? completedStage(Optional.empty()) : failedStage(e));
  }
}
