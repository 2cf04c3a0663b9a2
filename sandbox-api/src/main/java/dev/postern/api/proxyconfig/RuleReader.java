package dev.postern.api.proxyconfig;

import com.google.common.base.CharMatcher;
import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.policy.HeaderCondition;
import dev.postern.policy.Method;
import dev.postern.policy.PathPattern;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads rules, and moves their secrets into {@link Credentials}. */
record RuleReader(Credentials credentials) {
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
    if (!Entries.keyword(rule.get("type")).isEmpty()) {
      throw rule.get("type")
          .invalid(
              "rules with a type, such as aws or gcp, are not supported yet; a header rule has none");
    }
    UNBUILT.forEach(key -> rule.get(key).refuseUnbuilt());
    rule.allowOnly(FIELDS);

    String name = name(rule.get("name"));
    boolean enabled = rule.get("enabled").optional(Field::bool).orElse(true);
    List<String> hosts = Entries.hosts(rule.get("match_hosts"));
    var headers = new HeaderReader(credentials, new HeaderOwner.OfRule(name, enabled, hosts));
    var read =
        new Rule(
            name,
            Entries.description(rule),
            enabled,
            hosts,
            Entries.patterns(rule.get("match_paths"), PathPattern::parse),
            Entries.patterns(rule.get("match_methods"), Method::parse),
            Entries.patterns(rule.get("match_headers"), HeaderCondition::parse),
            scheme(rule.get("match_scheme")),
            rule.get("match_port").optional(port -> (int) port.integer(1, 65_535)).orElse(null),
            rule.get("allow_cleartext").optional(Field::bool).orElse(false),
            headers.read(rule.get("headers")),
            EnvVars.read(rule.get("env_vars")));
    if (Reach.of(read).places().isEmpty()) {
      throw rule.get("match_port")
          .invalid("would match nothing, since every entry of match_hosts names another port");
    }
    return read;
  }

  private static String name(Field field) {
    String name = field.text(MAX_NAME_BYTES).strip();
    if (name.isEmpty() || CharMatcher.javaIsoControl().matchesAnyOf(name)) {
      throw field.invalid("must be one line of text");
    }
    return name;
  }

  private static @Nullable String scheme(Field field) {
    return switch (Entries.keyword(field)) {
      case "" -> null;
      case "https" -> "https";
      default -> throw field.invalid("must be https, or left out");
    };
  }
}
