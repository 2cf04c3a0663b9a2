package dev.postern.api.proxyconfig;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.postern.proto.Header;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A header that a rule sets, or that a callback is called with.
 *
 * @param value the text or the template; an opaque header has none here
 * @param isSet true for an opaque header, whose value is in Vault
 */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ConfigHeader(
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

  /** The handles of those of these headers that are opaque. */
  static Stream<String> handles(List<ConfigHeader> headers, HeaderOwner owner) {
    return headers.stream()
        .filter(each -> each.type == Type.OPAQUE)
        .map(each -> owner.handle(each.name));
  }

  Header compile(HeaderOwner owner) {
    Header.Builder header = Header.newBuilder().setName(name);
    return switch (type) {
      case PLAINTEXT -> header.setPlaintext(requireNonNull(value)).build();
      case WORKSPACE_SECRET -> header.setTemplate(requireNonNull(value)).build();
      case OPAQUE -> header.setOpaqueHandle(owner.handle(name)).build();
    };
  }
}
