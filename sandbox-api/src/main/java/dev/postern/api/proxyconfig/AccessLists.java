package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.api.http.Field;
import dev.postern.proto.AccessControl;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * {@code access_control}. At most one list is there, and which one is the mode: an empty allow list
 * closes everything, while no list is the default posture.
 */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AccessLists(@Nullable List<String> allowList, @Nullable List<String> denyList) {
  static AccessLists read(Field field) {
    field.allowOnly(List.of("allow_list", "deny_list", "description"));
    List<String> allowed = Entries.destinations(field.get("allow_list"));
    List<String> denied = Entries.destinations(field.get("deny_list"));
    if (denied.isEmpty()) {
      return new AccessLists(field.get("allow_list").isPresent() ? allowed : null, null);
    }
    if (!allowed.isEmpty()) {
      throw field.invalid("takes an allow_list or a deny_list, not both");
    }
    return new AccessLists(null, denied);
  }

  AccessControl compile() {
    var access = AccessControl.newBuilder();
    return allowList != null
        ? access.setMode(AccessControl.Mode.MODE_ALLOW_LIST).addAllEntries(allowList).build()
        : access
            .setMode(AccessControl.Mode.MODE_DENY_LIST)
            .addAllEntries(Objects.requireNonNullElse(denyList, List.of()))
            .build();
  }
}
