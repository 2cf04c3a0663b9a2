package dev.postern.node.proxy.google;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.postern.node.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What Compute Engine's metadata server would tell Google's clients, with a token that is worth
 * nothing.
 */
public record Metadata(String email, String project, List<String> scopes) {
  /** While the rule's key is missing, so that clients get as far as the refusal that says so. */
  public static final Metadata UNKNOWN = new Metadata("unknown@postern.invalid", "", List.of());

  static final String TOKEN = "postern-placeholder";

  private static final Pattern ACCOUNT = Pattern.compile("instance/service-accounts/([^/]+)/?(.*)");
  private static final int TOKEN_SECONDS = 3_599;

  /** What sends each client there. */
  public Map<String, String> placeholders() {
    String address = Proxy.METADATA_ADDRESS + ":" + Proxy.METADATA_PORT;
    return Map.of(
        "GCE_METADATA_HOST", address,
        "GCE_METADATA_IP", address,
        "GCE_METADATA_ROOT", address,
        "GOOGLE_CLOUD_DISABLE_DIRECT_PATH", "true");
  }

  /** Text or an object; or empty for a 404, which every client tolerates. */
  Optional<JsonNode> answer(String path, boolean recursive) {
    String key = path.replaceFirst("^/(computeMetadata/v1/?)?", "");
    Matcher account = ACCOUNT.matcher(key);
    if (account.matches()) {
      return Set.of("default", email).contains(account.group(1))
          ? ofAccount(account.group(2))
          : Optional.empty();
    }
    return switch (key) {
      case "", "instance", "instance/" -> text("service-accounts/\n");
      case "project/project-id" -> project.isEmpty() ? Optional.empty() : text(project);
      case "project/numeric-project-id" -> text("1");
      case "instance/service-accounts", "instance/service-accounts/" ->
          recursive
              ? Optional.of(
                  JsonNodeFactory.instance
                      .objectNode()
                      .setAll(Map.of("default", describe(), email, describe())))
              : text("default/\n" + email + "/\n");
      default -> Optional.empty();
    };
  }

  private Optional<JsonNode> ofAccount(String key) {
    return switch (key) {
      case "" -> Optional.of(describe());
      case "email" -> text(email);
      case "scopes" -> text(String.join("\n", scopes));
      case "token" ->
          Optional.of(
              JsonNodeFactory.instance
                  .objectNode()
                  .put("access_token", TOKEN)
                  .put("expires_in", TOKEN_SECONDS)
                  .put("token_type", "Bearer"));
      default -> Optional.empty();
    };
  }

  private ObjectNode describe() {
    ObjectNode account = JsonNodeFactory.instance.objectNode().put("email", email);
    account.putArray("aliases").add("default");
    scopes.forEach(account.putArray("scopes")::add);
    return account;
  }

  private static Optional<JsonNode> text(String value) {
    return Optional.of(TextNode.valueOf(value));
  }
}
