package dev.postern.api.proxyconfig;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.postern.proto.Header;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A header that a rule sets.
 *
 * @param value the text or the template; an opaque header has none here
 * @param isSet true for an opaque header, whose value is in Vault
 */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RuleHeader(
    String name,
    Type type,
    @Nullable String value,
    @JsonProperty("is_set") @Nullable Boolean isSet) {

  /** Where the value comes from. */
  public enum Type {
    @JsonProperty("plaintext")
    PLAINTEXT,
    @JsonProperty("workspace_secret")
    WORKSPACE_SECRET,
    @JsonProperty("opaque")
    OPAQUE
  }

  /** Names an opaque value within its binding. A header's name has no '@'. */
  static String handle(String ruleName, String headerName) {
    return headerName.toLowerCase(Locale.ROOT) + "@" + ruleName;
  }

  Header compile(String ruleName) {
    Header.Builder header = Header.newBuilder().setName(name);
    return switch (type) {
      case PLAINTEXT -> header.setPlaintext(requireNonNull(value)).build();
      case WORKSPACE_SECRET -> header.setTemplate(requireNonNull(value)).build();
      case OPAQUE -> header.setOpaqueHandle(handle(ruleName, name)).build();
    };
  }
}
