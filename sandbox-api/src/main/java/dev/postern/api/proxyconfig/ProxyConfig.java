package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.api.http.EnvVars;
import dev.postern.proto.RuleSet;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A valid {@code proxy_config}, as it is stored and returned: canonical, and with no secret. */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ProxyConfig(
    @Nullable String description,
    List<Rule> rules,
    List<Callback> callbacks,
    List<String> noProxy,
    AccessLists accessControl) {
  static final ProxyConfig EMPTY =
      new ProxyConfig(null, List.of(), List.of(), List.of(), new AccessLists(null, null));

  /** The placeholders of the enabled rules. As with headers, the first rule wins. */
  public Map<String, String> envVars() {
    return EnvVars.layer(enabledRules().reversed().stream().map(Rule::envVars).toList());
  }

  /** What the node enforces. */
  public RuleSet compile(@Nullable String bindingId) {
    var compiled = RuleSet.newBuilder();
    for (Rule rule : enabledRules()) {
      if (rule.aws() != null) {
        compiled.setAws(rule.aws().compile(rule));
      } else if (rule.gcp() != null) {
        compiled.setGoogle(rule.gcp().compile(rule));
      } else {
        compiled.addHeaderRules(rule.compile());
      }
    }
    return compiled
        .setBindingId(bindingId == null ? "" : bindingId)
        .setAccess(accessControl.compile())
        .addAllNoProxy(noProxy)
        .addAllCallbacks(callbacks.stream().map(Callback::compile).toList())
        .build();
  }

  ProxyConfig with(AccessLists access) {
    return new ProxyConfig(description, rules, callbacks, noProxy, access);
  }

  /** The rules that have opaque values, by the handle of each value. */
  Map<String, Rule> rulesByHandle() {
    Map<String, Rule> found = new HashMap<>();
    for (Rule rule : rules) {
      ConfigHeader.handles(rule.values(), rule.owner()).forEach(handle -> found.put(handle, rule));
    }
    return found;
  }

  Set<String> callbackHandles() {
    return callbacks.stream()
        .flatMap(callback -> ConfigHeader.handles(callback.requestHeaders(), callback.owner()))
        .collect(Collectors.toSet());
  }

  private List<Rule> enabledRules() {
    return rules.stream().filter(Rule::enabled).toList();
  }
}
