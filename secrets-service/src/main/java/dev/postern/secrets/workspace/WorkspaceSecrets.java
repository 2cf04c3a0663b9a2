package dev.postern.secrets.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.secrets.vault.Documents;
import io.grpc.Status;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Each workspace's secrets, one document for each at {@code workspaces/WORKSPACE/KEY}. */
@Singleton
public class WorkspaceSecrets {
  private static final int MAX_SECRETS = 1000;
  private static final String VALUE = "value";

  private final Documents documents;

  WorkspaceSecrets(Documents documents) {
    this.documents = documents;
  }

  public List<String> keys(UUID workspace) {
    return documents.list(folder(workspace));
  }

  /** The values of those of these keys that exist. */
  public Map<String, Secret> read(UUID workspace, Collection<SecretKey> keys) {
    Map<String, Secret> values = new HashMap<>();
    documents
        .readAll(folder(workspace), keys.stream().map(SecretKey::toString).toList())
        .forEach(
            (key, document) -> values.put(key, Secret.of(requireNonNull(document.get(VALUE)))));
    return values;
  }

  public void write(UUID workspace, Map<SecretKey, Secret> values, List<SecretKey> deleted) {
    Set<String> before = Set.copyOf(keys(workspace));
    Set<String> after = new HashSet<>(before);
    deleted.forEach(key -> after.remove(key.toString()));
    values.keySet().forEach(key -> after.add(key.toString()));
    if (after.size() > Math.max(MAX_SECRETS, before.size())) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription("a workspace holds at most " + MAX_SECRETS + " secrets")
          .asRuntimeException();
    }
    deleted.forEach(key -> documents.destroy(folder(workspace) + key));
    Map<String, Map<String, String>> written = new HashMap<>();
    values.forEach((key, value) ->
        written.put(key.toString(), Map.of(VALUE, new String(value.reveal(), UTF_8))));
    documents.writeAll(folder(workspace), written);
  }

  private static String folder(UUID workspace) {
    return "workspaces/" + workspace + "/";
  }
}
