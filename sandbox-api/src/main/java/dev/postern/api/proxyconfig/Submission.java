package dev.postern.api.proxyconfig;

import dev.postern.api.http.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@code proxy_config} as a user sent it, split into what is stored and what goes to Vault. */
public record Submission(ProxyConfig config, Credentials credentials) {
  private static final List<String> FIELDS =
      List.of("rules", "no_proxy", "access_control", "callbacks", "description");

  private static final int MAX_RULES = 1_000;
  private static final int MAX_DESCRIPTION = 1_024;

  /** Reads the {@code proxy_config} of a request's body. With none, the config is empty. */
  public static Submission read(Field body) {
    Misplaced.refuse(body);
    Field field = body.get("proxy_config");
    field.allowOnly(FIELDS);
    field.get("callbacks").refuseUnbuilt();
    var credentials = new Credentials();
    return new Submission(
        new ProxyConfig(
            description(field),
            field.get("rules").list(MAX_RULES, new RuleReader(credentials)::read),
            Entries.destinations(field.get("no_proxy")),
            AccessLists.read(field.get("access_control"))),
        credentials);
  }

  static @Nullable String description(Field owner) {
    Field field = owner.get("description");
    String text = field.optional(Field::text).orElse(null);
    if (text != null && text.codePointCount(0, text.length()) > MAX_DESCRIPTION) {
      throw field.invalid("must be at most " + MAX_DESCRIPTION + " characters long");
    }
    return text;
  }
}
