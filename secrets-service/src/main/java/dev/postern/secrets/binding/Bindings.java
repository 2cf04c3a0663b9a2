package dev.postern.secrets.binding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import dev.postern.peer.Peer;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.policy.ServiceAccount;
import dev.postern.proto.SecretReference;
import dev.postern.proto.SecretReference.Form;
import dev.postern.secrets.signing.SigningKey;
import dev.postern.secrets.signing.SigningKeys;
import dev.postern.secrets.vault.Documents;
import dev.postern.secrets.vault.Expiry;
import dev.postern.secrets.workspace.WorkspaceSecret;
import dev.postern.secrets.workspace.WorkspaceSecrets;
import io.grpc.Status;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who may resolve what: one document for each binding, at {@code bindings/SANDBOX/NONCE}. */
@Singleton
public class Bindings {
  /** The current values of a binding, by key and by handle, and why any are withheld. */
  public record Values(
      String scope,
      Map<String, Secret> workspaceSecrets,
      Map<String, String> withheld,
      Map<String, Secret> opaqueValues,
      Optional<SigningKey> signingKey) {}

  /** Kept values add up from one binding to the next, and a Vault entry holds 1 MiB. */
  private static final int MAX_OPAQUE_BYTES = 256 << 10;

  private final Documents documents;
  private final WorkspaceSecrets secrets;
  private final SigningKeys signingKeys;

  Bindings(Documents documents, WorkspaceSecrets secrets, SigningKeys signingKeys) {
    this.documents = documents;
    this.secrets = secrets;
    this.signingKeys = signingKeys;
  }

  /** The binding with these opaque values of an older one too, if that still has them. */
  public Optional<Binding> keep(Binding binding, Collection<String> handles, BindingId from) {
    return documents
        .read(path(from))
        .flatMap(old -> binding.keeping(handles, Binding.fromDocument(old)));
  }

  /** Returns why references can't be used, by key. It stores the binding only if all can. */
  public Map<String, String> bind(
      BindingId id, Binding binding, List<SecretReference> uses, Expiry expiry) {
    if (binding.opaqueValues().values().stream().mapToInt(Bindings::storedBytes).sum()
        > MAX_OPAQUE_BYTES) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription(
              "a config's opaque values take at most " + (MAX_OPAQUE_BYTES >> 10) + " KiB")
          .asRuntimeException();
    }
    Map<String, WorkspaceSecret> values =
        secrets.read(binding.workspace(), binding.references().keySet());
    Map<String, String> refusals = new HashMap<>();
    for (SecretReference use : uses) {
      faultOf(values.get(use.getKey()), use)
          .ifPresent(fault ->
              refusals.put(use.getKey(), "the workspace secret " + use.getKey() + " " + fault));
    }
    if (refusals.isEmpty()) {
      documents.write(path(id), binding.toDocument(), expiry);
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
    Map<String, Secret> given = new HashMap<>();
    Map<String, String> withheld = new HashMap<>();
    secrets
        .read(binding.workspace(), binding.references().keySet())
        .forEach((key, secret) ->
            secret
                .refusal(requireNonNull(binding.references().get(SecretKey.parse(key))))
                .ifPresentOrElse(
                    why -> withheld.put(key, why), () -> given.put(key, secret.value())));
    return new Values(
        binding.scope(),
        given,
        withheld,
        binding.opaqueValues(),
        binding.signsCallbacks() ? Optional.of(signingKeys.current()) : Optional.empty());
  }

  public void release(BindingId id) {
    documents.destroy(path(id));
  }

  public void release(UUID sandbox) {
    documents.list(folder(sandbox)).forEach(nonce -> documents.destroy(folder(sandbox) + nonce));
  }

  /**
   * Vault's JSON takes up to six bytes for some characters. Each counts as two, so that 256 KiB
   * fit.
   */
  private static int storedBytes(Secret value) {
    byte[] bytes = value.reveal();
    return bytes.length + CharMatcher.anyOf("<>&").countIn(new String(bytes, UTF_8));
  }

  private static Optional<String> faultOf(@Nullable WorkspaceSecret secret, SecretReference use) {
    return secret == null
        ? Optional.of("does not exist")
        : secret.refusal(use.getHostsList()).or(() -> faultOf(secret.value(), use.getFormsList()));
  }

  private static Optional<String> faultOf(Secret value, List<Form> forms) {
    String text = new String(value.reveal(), UTF_8);
    if (forms.contains(Form.FORM_SERVICE_ACCOUNT)) {
      return forms.size() > 1
          ? Optional.of("can't be both a key file and a header's value")
          : InvalidInput.faultOf(() -> ServiceAccount.parse(text));
    }
    return InvalidInput.faultOf(() -> HeaderValue.parse(text))
        .map("can't be used in a header: "::concat);
  }

  private static String path(BindingId id) {
    return folder(id.sandbox()) + id.nonce();
  }

  private static String folder(UUID sandbox) {
    return "bindings/" + sandbox + "/";
  }
}
