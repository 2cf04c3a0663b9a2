package dev.postern.secrets.binding;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.peer.Peer;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.secrets.vault.Documents;
import dev.postern.secrets.workspace.WorkspaceSecrets;
import io.grpc.Status;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who may resolve what: one document for each binding, at {@code bindings/SANDBOX/NONCE}. */
@Singleton
public class Bindings {
  /** The current values of a binding, by key and by handle. */
  public record Values(Map<String, Secret> workspaceSecrets, Map<String, Secret> opaqueValues) {}

  private final Documents documents;
  private final WorkspaceSecrets secrets;

  Bindings(Documents documents, WorkspaceSecrets secrets) {
    this.documents = documents;
    this.secrets = secrets;
  }

  /** Returns why references can't be used, by key. It stores the binding only if all can. */
  public Map<String, String> bind(BindingId id, Binding binding) {
    Map<String, Secret> values = secrets.read(binding.workspace(), binding.references().keySet());
    Map<String, String> refusals = new HashMap<>();
    for (SecretKey key : binding.references().keySet()) {
      faultOf(values.get(key.toString()))
          .ifPresent(
              fault -> refusals.put(key.toString(), "the workspace secret " + key + " " + fault));
    }
    if (refusals.isEmpty()) {
      documents.write(path(id), binding.toDocument());
    }
    return refusals;
  }

  /** Another node's binding gets the same answer as none. */
  public Values resolve(BindingId id, Peer.Node caller) {
    Binding binding =
        documents
            .read(path(id))
            .map(Binding::fromDocument)
            .filter(found -> found.node().equals(caller))
            .orElseThrow(
                Status.NOT_FOUND.withDescription("this node has no such binding")
                    ::asRuntimeException);
    return new Values(
        secrets.read(binding.workspace(), binding.references().keySet()), binding.opaqueValues());
  }

  public void release(UUID sandbox) {
    documents.list(folder(sandbox)).forEach(nonce -> documents.destroy(folder(sandbox) + nonce));
  }

  private static Optional<String> faultOf(@Nullable Secret value) {
    if (value == null) {
      return Optional.of("does not exist");
    }
    try {
      HeaderValue.parse(new String(value.reveal(), UTF_8));
      return Optional.empty();
    } catch (InvalidInput e) {
      return Optional.of("can't be used in a header: " + e.getMessage());
    }
  }

  private static String path(BindingId id) {
    return folder(id.sandbox()) + id.nonce();
  }

  private static String folder(UUID sandbox) {
    return "bindings/" + sandbox + "/";
  }
}
