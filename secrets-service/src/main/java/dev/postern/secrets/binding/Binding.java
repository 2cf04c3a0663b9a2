package dev.postern.secrets.binding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.postern.peer.Peer;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What one node may know on behalf of one sandbox. Workspace secrets are referred to, never copied,
 * so a new value needs no new binding.
 *
 * @param references the workspace secrets in use, with the host patterns that each goes to
 * @param opaqueValues by handle
 */
public record Binding(
    Peer.Node node,
    UUID workspace,
    Map<SecretKey, List<String>> references,
    Map<String, Secret> opaqueValues) {
  private static final String NODE = "node";
  private static final String WORKSPACE = "workspace";
  private static final String REFERENCE = "reference:";
  private static final String OPAQUE = "opaque:";

  Map<String, String> toDocument() {
    Map<String, String> document = new HashMap<>();
    document.put(NODE, node.id());
    document.put(WORKSPACE, workspace.toString());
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
        opaqueValues);
  }
}
