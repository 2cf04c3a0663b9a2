package dev.postern.api.proxyconfig;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import dev.postern.policy.AwsActions;
import dev.postern.policy.Cloud;
import dev.postern.policy.GoogleActions;
import dev.postern.policy.HeaderCondition;
import dev.postern.policy.HostPattern;
import dev.postern.policy.Method;
import dev.postern.policy.PathPattern;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads rules, and moves their secrets into {@link Credentials}. */
record RuleReader(Credentials credentials) {
  private static final int MAX_NAME_BYTES = 256;

  private static final String HEADER_FIELDS =
      "match_hosts match_paths match_methods match_headers match_scheme match_port allow_cleartext headers";
  private static final List<String> UNBUILT = List.of("azure", "rewrite", "relay_id");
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
                  "env_vars",
                  "aws",
                  "gcp",
                  "also_sign_hosts",
                  "allow_credential_actions"),
              UNBUILT.stream())
          .toList();

  /** By type, the fields that only other types have. */
  private static final Map<String, String> FOREIGN =
      Map.of(
          "", "aws gcp also_sign_hosts allow_credential_actions",
          "aws", "gcp " + HEADER_FIELDS,
          "gcp", "aws also_sign_hosts " + HEADER_FIELDS);

  Rule read(Field rule) {
    String type = Entries.keyword(rule.get("type"));
    String foreign = FOREIGN.get(type);
    if (foreign == null) {
      throw rule.get("type").invalid("only aws and gcp are supported; a header rule has no type");
    }
    UNBUILT.forEach(key -> rule.get(key).refuseUnbuilt());
    rule.allowOnly(FIELDS);
    for (String key : Splitter.on(' ').split(foreign)) {
      if (!rule.get(key).isBlank()) {
        throw rule.get(key)
            .invalid(
                "does not belong in a rule "
                    + (type.isEmpty() ? "with no type" : "of type " + type));
      }
    }
    Rule read = read(rule, type);
    if (type.isEmpty() && Reach.of(read).places().isEmpty()) {
      throw rule.get("match_port")
          .invalid("would match nothing, since every entry of match_hosts names another port");
    }
    return read;
  }

  private Rule read(Field rule, String type) {
    String name = name(rule.get("name"));
    boolean enabled = rule.get("enabled").optional(Field::bool).orElse(true);
    List<String> hosts = type.isEmpty() ? Entries.hosts(rule.get("match_hosts")) : List.of();
    List<String> alsoSigned = Entries.patterns(rule.get("also_sign_hosts"), HostPattern::parse);
    String domain = (type.equals("aws") ? Cloud.AWS : Cloud.GOOGLE).name();
    var cloud =
        new CloudReader(
            credentials,
            new HeaderOwner.OfRule(
                name, enabled, Stream.concat(Stream.of(domain), alsoSigned.stream()).toList()));
    return new Rule(
        name,
        Strings.emptyToNull(type),
        Entries.description(rule),
        enabled,
        hosts,
        Entries.patterns(rule.get("match_paths"), PathPattern::parse),
        Entries.patterns(rule.get("match_methods"), Method::parse),
        Entries.patterns(rule.get("match_headers"), HeaderCondition::parse),
        scheme(rule.get("match_scheme")),
        rule.get("match_port").optional(port -> (int) port.integer(1, 65_535)).orElse(null),
        rule.get("allow_cleartext").optional(Field::bool).orElse(false),
        new HeaderReader(credentials, new HeaderOwner.OfRule(name, enabled, hosts))
            .read(rule.get("headers")),
        EnvVars.read(rule.get("env_vars")),
        type.equals("aws") ? cloud.aws(rule.get("aws")) : null,
        type.equals("gcp") ? cloud.gcp(rule.get("gcp")) : null,
        alsoSigned,
        Entries.patterns(
            rule.get("allow_credential_actions"),
            type.equals("aws") ? AwsActions::parse : GoogleActions::parse));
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
