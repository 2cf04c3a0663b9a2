package dev.postern.node.proxy.credential;

import static dev.postern.policy.InvalidInput.quote;

import com.google.protobuf.ByteString;
import dev.postern.policy.Access;
import dev.postern.policy.CallbackUrl;
import dev.postern.policy.Destinations;
import dev.postern.policy.HeaderCondition;
import dev.postern.policy.HeaderName;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.HostPattern;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Method;
import dev.postern.policy.PathPattern;
import dev.postern.policy.Policy;
import dev.postern.policy.Reason;
import dev.postern.policy.Refusal;
import dev.postern.policy.Rule;
import dev.postern.policy.Secret;
import dev.postern.policy.Template;
import dev.postern.proto.AccessControl;
import dev.postern.proto.CallbackIdentity;
import dev.postern.proto.CallbackRule;
import dev.postern.proto.Header;
import dev.postern.proto.HeaderRule;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.RuleSet;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a rule set and its resolved values into the policy that the proxy enforces. */
public final class Policies {
  private final ResolveReply values;

  private Policies(ResolveReply values) {
    this.values = values;
  }

  public static Policy<Credential> of(RuleSet rules, ResolveReply values) {
    var policies = new Policies(values);
    return new Policy<>(
        access(rules.getAccess()),
        destinations(rules.getNoProxyList()),
        map(rules.getHeaderRulesList(), policies::rule),
        map(
            rules.getCallbacksList(),
            callback -> policies.callback(callback, rules.getIdentity())));
  }

  private static Access access(AccessControl access) {
    return switch (access.getMode()) {
      case MODE_DENY_LIST -> new Access.DenyList(destinations(access.getEntriesList()));
      case MODE_ALLOW_LIST -> new Access.AllowList(destinations(access.getEntriesList()));
      case MODE_UNSPECIFIED, UNRECOGNIZED -> new Access.AllowList(Destinations.NONE);
    };
  }

  private static Destinations destinations(List<String> entries) {
    return new Destinations(map(entries, Destinations.Entry::parse));
  }

  private Rule<Credential> rule(HeaderRule rule) {
    var filter =
        new Rule.Filter(
            map(rule.getMatchPathsList(), PathPattern::parse),
            map(rule.getMatchMethodsList(), Method::parse),
            map(rule.getMatchHeadersList(), HeaderCondition::parse),
            rule.getMatchHttpsOnly());
    return new Rule<>(
        rule.getName(),
        map(rule.getMatchHostsList(), HostPattern::parse),
        rule.getMatchPort(),
        filter,
        rule.getAllowCleartext(),
        orUnavailable("the rule " + quote(rule.getName()), () -> headers(rule.getHeadersList())));
  }

  private Rule<Credential> callback(CallbackRule rule, CallbackIdentity identity) {
    Supplier<Credential> callback =
        () ->
            new Callback(
                CallbackUrl.parse(rule.getUrl()),
                headers(rule.getRequestHeadersList()),
                rule.getFullRequest(),
                new CallbackSigner(
                    identity,
                    rule.getUrl(),
                    values.getSigningKeyId(),
                    new Secret(values.getSigningKey().toByteArray())),
                new CallbackCache(
                    Duration.ofSeconds(rule.getTtlSeconds()), InstantSource.system()));
    return new Rule<>(
        "callback",
        map(rule.getMatchHostsList(), HostPattern::parse),
        0,
        Rule.Filter.NONE,
        rule.getAllowCleartext(),
        orUnavailable("the callback", callback));
  }

  /**
   * A secret that was deleted, or overwritten with what no header can hold, fails its rule alone.
   */
  private static Credential orUnavailable(String what, Supplier<Credential> credential) {
    try {
      return credential.get();
    } catch (InvalidInput e) {
      return new Credential.Unavailable(
          new Refusal(Reason.SECRET_UNAVAILABLE, what + " can't be used: " + e.getMessage()));
    }
  }

  private Credential.Headers headers(List<Header> headers) {
    Map<HeaderName, Secret> resolved = new LinkedHashMap<>();
    headers.forEach(header -> resolved.put(HeaderName.parse(header.getName()), value(header)));
    return new Credential.Headers(resolved);
  }

  private Secret value(Header header) {
    return switch (header.getValueCase()) {
      case PLAINTEXT, VALUE_NOT_SET -> Secret.of(header.getPlaintext());
      case OPAQUE_HANDLE ->
          secret(values.getOpaqueValuesMap().get(header.getOpaqueHandle()), "its opaque value");
      case TEMPLATE ->
          Template.parse(header.getTemplate())
              .render(key ->
                  secret(
                      values.getWorkspaceSecretsMap().get(key.value()),
                      "the workspace secret " + key));
    };
  }

  private static Secret secret(@Nullable ByteString value, String what) {
    if (value == null) {
      throw new InvalidInput(what + " was deleted");
    }
    return Secret.of(HeaderValue.parse(value.toStringUtf8()).text());
  }

  private static <A, B> List<B> map(List<A> list, Function<A, B> function) {
    return list.stream().map(function).toList();
  }
}
