package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.api.http.EnvVars;
import dev.postern.proto.RuleSet;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A valid {@code proxy_config}, as it is stored and returned: canonical, and with no secret. */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ProxyConfig(
    @Nullable String description,
    List<Rule> rules,
    List<String> noProxy,
    AccessLists accessControl) {
  /** The placeholders of the enabled rules. As with headers, the first rule wins. */
  public Map<String, String> envVars() {
    return EnvVars.layer(enabledRules().reversed().stream().map(Rule::envVars).toList());
  }

  /** What the node enforces. */
  public RuleSet compile(@Nullable String bindingId) {
    return RuleSet.newBuilder()
        .setBindingId(bindingId == null ? "" : bindingId)
        .setAccess(accessControl.compile())
        .addAllNoProxy(noProxy)
        .addAllHeaderRules(enabledRules().stream().map(Rule::compile).toList())
        .build();
  }

  private List<Rule> enabledRules() {
    return rules.stream().filter(Rule::enabled).toList();
  }
}
