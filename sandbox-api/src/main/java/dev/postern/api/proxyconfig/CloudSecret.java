package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.quarkus.runtime.annotations.RegisterForReflection;
import org.jspecify.annotations.Nullable;

/**
 * One credential of a cloud rule.
 *
 * @param value the template; an opaque one has none here
 */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CloudSecret(
    ConfigHeader.Type type,
    @Nullable String value,
    @JsonProperty("is_set") @Nullable Boolean isSet) {
  /** Like a header of that name, which no real header can have. */
  ConfigHeader as(String field) {
    return new ConfigHeader("/" + field, type, value, isSet);
  }
}
