package dev.postern.secrets.binding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.postern.peer.Peer;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * What one node may know on behalf of one sandbox. Workspace secrets are referred to, never copied,
 * so a new value needs no new binding.
 *
 * @param references the workspace secrets in use, with the host patterns that each goes to
 * @param opaqueValues by handle
 * @param signsCallbacks whether the node gets the signing key
 */
public record Binding(
    Peer.Node node,
    UUID workspace,
    Map<SecretKey, List<String>> references,
    Map<String, Secret> opaqueValues,
    boolean signsCallbacks) {
  private static final String NODE = "node";
  private static final String WORKSPACE = "workspace";
  private static final String SIGNS = "signs-callbacks";
  private static final String REFERENCE = "reference:";
  private static final String OPAQUE = "opaque:";

  /** With these values of another binding too. Empty if it is not this node's, or lacks one. */
  Optional<Binding> keeping(Collection<String> handles, Binding old) {
    if (!old.node.equals(node) || !old.opaqueValues.keySet().containsAll(handles)) {
      return Optional.empty();
    }
    Map<String, Secret> values = new HashMap<>(old.opaqueValues);
    values.keySet().retainAll(Set.copyOf(handles));
    values.putAll(opaqueValues);
    return Optional.of(new Binding(node, workspace, references, values, signsCallbacks));
  }

  /** Stands for all that decides which workspace secrets it gets. */
  String scope() {
    Hasher scope = Hashing.sha256().newHasher().putUnencodedChars(workspace.toString());
    references.entrySet().stream()
        .map(use -> "\n" + use.getKey() + " " + String.join(" ", use.getValue()))
        .sorted()
        .forEach(scope::putUnencodedChars);
    return scope.hash().toString();
  }

  Map<String, String> toDocument() {
    Map<String, String> document = new HashMap<>();
    document.put(NODE, node.id());
    document.put(WORKSPACE, workspace.toString());
    document.put(SIGNS, Boolean.toString(signsCallbacks));
    references.forEach((key, hosts) -> document.put(REFERENCE + key, String.join(" ", hosts)));
    opaqueValues.forEach(
        (handle, value) -> document.put(OPAQUE + handle, new String(value.reveal(), UTF_8)));
    return document;
  }

  static Binding fromDocument(Map<String, String> document) {
    Map<SecretKey, List<String>> references = new HashMap<>();
    Map<String, Secret> opaqueValues = new HashMap<>();
    document.forEach((field, text) -> {
      if (field.startsWith(REFERENCE)) {
        references.put(
            SecretKey.parse(field.substring(REFERENCE.length())), List.of(text.split(" ")));
      } else if (field.startsWith(OPAQUE)) {
        opaqueValues.put(field.substring(OPAQUE.length()), Secret.of(text));
      }
    });
    return new Binding(
        new Peer.Node(requireNonNull(document.get(NODE))),
        UUID.fromString(requireNonNull(document.get(WORKSPACE))),
        references,
        opaqueValues,
        Boolean.parseBoolean(document.get(SIGNS)));
  }
}
