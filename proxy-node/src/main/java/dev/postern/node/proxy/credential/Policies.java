package dev.postern.node.proxy.credential;

import static dev.postern.policy.InvalidInput.quote;

import com.google.protobuf.ByteString;
import dev.postern.node.proxy.aws.AwsCredential;
import dev.postern.node.proxy.google.GoogleCredential;
import dev.postern.policy.Access;
import dev.postern.policy.Cloud;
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
import dev.postern.policy.SecretKey;
import dev.postern.policy.ServiceAccount;
import dev.postern.policy.Template;
import dev.postern.proto.AccessControl;
import dev.postern.proto.AwsRule;
import dev.postern.proto.CallbackIdentity;
import dev.postern.proto.CallbackRule;
import dev.postern.proto.GoogleRule;
import dev.postern.proto.Header;
import dev.postern.proto.HeaderRule;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.RuleSet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a rule set and its resolved values into the policy that the proxy enforces. */
public final class Policies {
  private final ResolveReply values;

  private Policies(ResolveReply values) {
    this.values = values;
  }

  /** What needs no values. */
  public static Policy<Credential> ofLists(RuleSet rules) {
    return new Policy<>(
        access(rules.getAccess()), destinations(rules.getNoProxyList()), List.of(), List.of());
  }

  public static Policy<Credential> withCredentials(
      Policy<Credential> lists, RuleSet rules, ResolveReply values) {
    var policies = new Policies(values);
    return new Policy<>(
        lists.access(),
        lists.noProxy(),
        Stream.concat(
                rules.getHeaderRulesList().stream().map(policies::rule), policies.clouds(rules))
            .toList(),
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
                rule,
                headers(rule.getRequestHeadersList()),
                new CallbackSigner(
                    identity,
                    rule.getUrl(),
                    values.getSigningKeyId(),
                    new Secret(values.getSigningKey().toByteArray())));
    return new Rule<>(
        "callback",
        map(rule.getMatchHostsList(), HostPattern::parse),
        0,
        Rule.Filter.NONE,
        rule.getAllowCleartext(),
        orUnavailable("the callback", callback));
  }

  /**
   * A secret that was deleted, bound to other hosts, or overwritten with what no header can hold,
   * fails its rule alone.
   */
  private static Credential orUnavailable(String what, Supplier<Credential> credential) {
    try {
      return credential.get();
    } catch (InvalidInput e) {
      return new Credential.Unavailable(
          new Refusal(Reason.SECRET_UNAVAILABLE, what + " can't be used: " + e.getMessage()));
    }
  }

  private Stream<Rule<Credential>> clouds(RuleSet rules) {
    return Stream.concat(
        Stream.of(rules.getAws()).filter(_ -> rules.hasAws()).map(this::aws),
        Stream.of(rules.getGoogle()).filter(_ -> rules.hasGoogle()).map(this::google));
  }

  private Rule<Credential> aws(AwsRule rule) {
    Supplier<Credential> key =
        () ->
            new AwsCredential(
                rule,
                value(rule.getAccessKeyId()),
                value(rule.getSecretAccessKey()),
                Optional.of(rule.getSessionToken())
                    .filter(_ -> rule.hasSessionToken())
                    .map(this::value));
    return Rule.forCloud(
        rule.getName(),
        Cloud.AWS,
        map(rule.getAlsoSignHostsList(), HostPattern::parse),
        orUnavailable("the rule " + quote(rule.getName()), key));
  }

  private Rule<Credential> google(GoogleRule rule) {
    Supplier<Credential> key =
        () ->
            new GoogleCredential(
                rule, ServiceAccount.parse(stored(rule.getServiceAccount()).getFirst()));
    return Rule.forCloud(
        rule.getName(),
        Cloud.GOOGLE,
        List.of(),
        orUnavailable("the rule " + quote(rule.getName()), key));
  }

  private Headers headers(List<Header> headers) {
    Map<HeaderName, Secret> resolved = new LinkedHashMap<>();
    List<Secret> hidden = new ArrayList<>();
    for (Header header : headers) {
      resolved.put(HeaderName.parse(header.getName()), value(header));
      if (!header.hasPlaintext()) {
        hidden.add(value(header));
        stored(header).forEach(part -> hidden.add(Secret.of(part.strip())));
      }
    }
    return new Headers(resolved, hidden);
  }

  private Secret value(Header header) {
    return switch (header.getValueCase()) {
      case PLAINTEXT, VALUE_NOT_SET -> Secret.of(header.getPlaintext());
      case OPAQUE_HANDLE -> Secret.of(HeaderValue.parse(stored(header).getFirst()).text());
      case TEMPLATE -> Template.parse(header.getTemplate()).render(key -> Secret.of(stored(key)));
    };
  }

  /** The opaque value, or the workspace secrets, that it is made of. */
  private List<String> stored(Header header) {
    return header.hasTemplate()
        ? Template.parse(header.getTemplate()).keys().stream().map(this::stored).toList()
        : List.of(
            present(values.getOpaqueValuesMap().get(header.getOpaqueHandle()), "its opaque value"));
  }

  private String stored(SecretKey key) {
    if (values.containsWithheld(key.value())) {
      throw new InvalidInput(
          "the workspace secret " + key + " " + values.getWithheldOrThrow(key.value()));
    }
    return present(values.getWorkspaceSecretsMap().get(key.value()), "the workspace secret " + key);
  }

  private static String present(@Nullable ByteString value, String what) {
    if (value == null) {
      throw new InvalidInput(what + " was deleted");
    }
    return value.toStringUtf8();
  }

  private static <A, B> List<B> map(List<A> list, Function<A, B> function) {
    return list.stream().map(function).toList();
  }
}
