package dev.postern.api.proxyconfig;

import com.google.common.base.CharMatcher;
import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.policy.HeaderCondition;
import dev.postern.policy.HeaderName;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.HostPattern;
import dev.postern.policy.Method;
import dev.postern.policy.PathPattern;
import dev.postern.policy.Secret;
import dev.postern.policy.Template;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads rules, and moves their secrets into {@link Credentials}. */
record RuleReader(Credentials credentials) {
  private static final int MAX_PATTERNS = 1_000;
  private static final int MAX_HEADERS = 64;
  private static final int MAX_NAME_BYTES = 256;

  private static final List<String> UNBUILT = List.of("aws", "gcp", "azure", "rewrite", "relay_id");
  private static final List<String> FIELDS =
      Stream.concat(
              Stream.of(
                  "name",
                  "type",
                  "description",
                  "enabled",
                  "match_hosts",
                  "match_paths",
                  "match_methods",
                  "match_headers",
                  "match_scheme",
                  "match_port",
                  "allow_cleartext",
                  "headers",
                  "env_vars"),
              UNBUILT.stream())
          .toList();

  Rule read(Field rule) {
    if (!keyword(rule.get("type")).isEmpty()) {
      throw rule.get("type")
          .invalid(
              "rules with a type, such as aws or gcp, are not supported yet; a header rule has none");
    }
    UNBUILT.forEach(key -> rule.get(key).refuseUnbuilt());
    rule.allowOnly(FIELDS);

    String name = name(rule.get("name"));
    boolean enabled = rule.get("enabled").optional(Field::bool).orElse(true);
    List<String> hosts = canonical(rule.get("match_hosts"), HostPattern::parse);
    if (hosts.isEmpty()) {
      throw rule.get("match_hosts").invalid("must name at least one host");
    }
    var scope = new Scope(name, enabled, hosts, new HashSet<>());
    return new Rule(
        name,
        Submission.description(rule),
        enabled,
        hosts,
        canonical(rule.get("match_paths"), PathPattern::parse),
        canonical(rule.get("match_methods"), Method::parse),
        canonical(rule.get("match_headers"), HeaderCondition::parse),
        scheme(rule.get("match_scheme")),
        rule.get("match_port").optional(port -> (int) port.integer(1, 65_535)).orElse(null),
        rule.get("allow_cleartext").optional(Field::bool).orElse(false),
        rule.get("headers").list(MAX_HEADERS, header -> header(header, scope)),
        EnvVars.read(rule.get("env_vars")));
  }

  /** The rule that a header belongs to, and the names of the headers before it. */
  private record Scope(String name, boolean enabled, List<String> hosts, Set<String> headerNames) {}

  private RuleHeader header(Field header, Scope rule) {
    header.allowOnly(List.of("name", "type", "value", "is_set", "description"));
    HeaderName parsedName = header.get("name").parse(HeaderName::parse);
    if (!rule.headerNames().add(parsedName.lowerCase())) {
      throw header.get("name").invalid("this rule sets " + parsedName + " twice");
    }
    String name = parsedName.toString();
    Field value = header.get("value");
    return switch (keyword(header.get("type"))) {
      case "plaintext" ->
          new RuleHeader(
              name, RuleHeader.Type.PLAINTEXT, value.parse(HeaderValue::parse).text(), null);
      case "workspace_secret" -> {
        Template template = value.parse(Template::parse);
        if (rule.enabled()) {
          template.keys().forEach(key -> credentials.refer(value, key, rule.hosts()));
        }
        yield new RuleHeader(name, RuleHeader.Type.WORKSPACE_SECRET, template.toString(), null);
      }
      case "opaque" -> {
        String text = value.optional(given -> given.parse(HeaderValue::parse).text()).orElse("");
        if (text.isEmpty()) {
          throw value.invalid("is required, since this sandbox has no stored value to keep");
        }
        credentials.keepOpaque(value, RuleHeader.handle(rule.name(), name), Secret.of(text));
        yield new RuleHeader(name, RuleHeader.Type.OPAQUE, null, true);
      }
      default -> throw header.get("type").invalid("must be plaintext, workspace_secret or opaque");
    };
  }

  private static String name(Field field) {
    String name = field.text(MAX_NAME_BYTES).strip();
    if (name.isEmpty() || CharMatcher.javaIsoControl().matchesAnyOf(name)) {
      throw field.invalid("must be one line of text");
    }
    return name;
  }

  private static @Nullable String scheme(Field field) {
    return switch (keyword(field)) {
      case "" -> null;
      case "https" -> "https";
      default -> throw field.invalid("must be https, or left out");
    };
  }

  /** Empty if absent. */
  private static String keyword(Field field) {
    return field.optional(Field::text).orElse("").strip().toLowerCase(Locale.ROOT);
  }

  private static List<String> canonical(Field patterns, Function<String, Object> parser) {
    return patterns.list(MAX_PATTERNS, pattern -> pattern.parse(parser).toString());
  }
}
