package dev.postern.secrets.workspace;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.postern.policy.BoundHosts;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.secrets.vault.Documents;
import dev.postern.secrets.vault.Expiry;
import io.grpc.Status;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/** Each workspace's secrets, one document for each at {@code workspaces/WORKSPACE/KEY}. */
@Singleton
public class WorkspaceSecrets {
  private static final int MAX_SECRETS = 1000;
  private static final int PARALLEL_WRITES = 32;

  private final Documents documents;

  WorkspaceSecrets(Documents documents) {
    this.documents = documents;
  }

  public List<String> keys(UUID workspace) {
    return documents.list(folder(workspace));
  }

  /** Those of these keys that exist. */
  public Map<String, WorkspaceSecret> read(UUID workspace, Collection<SecretKey> keys) {
    return Map.copyOf(
        Maps.transformValues(
            documents.readAll(folder(workspace), keys.stream().map(SecretKey::toString).toList()),
            WorkspaceSecret::fromDocument));
  }

  /** A key keeps whichever of its value and its hosts is not given. */
  public void write(
      UUID workspace,
      Map<SecretKey, Secret> values,
      Map<SecretKey, BoundHosts> hosts,
      List<SecretKey> deleted,
      Expiry expiry) {
    Set<String> before = Set.copyOf(keys(workspace));
    Set<String> after = new HashSet<>(before);
    deleted.forEach(key -> after.remove(key.toString()));
    values.keySet().forEach(key -> after.add(key.toString()));
    if (after.size() > Math.max(MAX_SECRETS, before.size())) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription("a workspace holds at most " + MAX_SECRETS + " secrets")
          .asRuntimeException();
    }
    deleted.forEach(key -> documents.destroy(folder(workspace) + key, expiry));
    Function<SecretKey, SecretKey> write =
        key -> {
          documents.update(
              folder(workspace) + key,
              expiry,
              old ->
                  changed(old.map(WorkspaceSecret::fromDocument), values.get(key), hosts.get(key))
                      .toDocument());
          return key;
        };
    Sets.union(values.keySet(), hosts.keySet()).stream()
        .gather(Gatherers.mapConcurrent(PARALLEL_WRITES, write))
        .forEach(_ -> {});
  }

  private static WorkspaceSecret changed(
      Optional<WorkspaceSecret> old, @Nullable Secret value, @Nullable BoundHosts hosts) {
    BoundHosts before = old.map(WorkspaceSecret::hosts).orElse(BoundHosts.ANYWHERE);
    BoundHosts after = requireNonNullElse(hosts, before);
    if (value != null) {
      return new WorkspaceSecret(value, after);
    }
    if (old.isEmpty() || !after.isWithin(before)) {
      throw Status.FAILED_PRECONDITION
          .withDescription(
              old.isEmpty()
                  ? "is required for a new secret"
                  : "is required to send the secret to more hosts")
          .asRuntimeException();
    }
    return new WorkspaceSecret(old.get().value(), after);
  }

  private static String folder(UUID workspace) {
    return "workspaces/" + workspace + "/";
  }
}
