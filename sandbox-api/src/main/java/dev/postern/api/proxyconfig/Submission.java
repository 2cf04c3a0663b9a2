package dev.postern.api.proxyconfig;

import dev.postern.api.http.EnvVars;
import dev.postern.api.http.Field;
import java.util.List;

/**
 * A {@code proxy_config} as a user sent it, split into what is stored and what goes to Vault.
 *
 * @param setsAccess false if it left out {@code access_control}
 */
public record Submission(ProxyConfig config, boolean setsAccess, Credentials credentials) {
  private static final List<String> FIELDS =
      List.of("rules", "no_proxy", "access_control", "callbacks", "description");

  private static final int MAX_RULES = 1_000;
  private static final int MAX_CALLBACKS = 100;

  /** Reads the {@code proxy_config} of a request's body. With none, the config is empty. */
  public static Submission read(Field body) {
    Misplaced.refuse(body);
    Field field = body.get("proxy_config");
    field.allowOnly(FIELDS);
    var credentials = new Credentials();
    var config =
        new ProxyConfig(
            Entries.description(field),
            field.get("rules").list(MAX_RULES, new RuleReader(credentials)::read),
            field.get("callbacks").list(MAX_CALLBACKS, new CallbackReader(credentials)::read),
            Entries.destinations(field.get("no_proxy")),
            AccessLists.read(field.get("access_control")));
    if (config.rules().stream().filter(rule -> rule.aws() != null).count() > 1
        || config.rules().stream().filter(rule -> rule.gcp() != null && rule.enabled()).count()
            > 1) {
      throw field.get("rules").invalid("may have at most one aws rule, and one enabled gcp rule");
    }
    EnvVars.checkSize(field.get("rules"), config.envVars());
    return new Submission(config, field.get("access_control").isPresent(), credentials);
  }

  /** The same for a new sandbox, which has no stored value to keep. */
  public static Submission readFirst(Field body) {
    Submission submission = read(body);
    submission.checkKeptValues(ProxyConfig.EMPTY);
    return submission;
  }

  public void checkKeptValues(ProxyConfig stored) {
    credentials.kept().check(stored, config);
  }

  /** A refresh of a token sends only rules, and that must not open the web. */
  public ProxyConfig replacing(ProxyConfig stored) {
    return setsAccess ? config : config.with(stored.accessControl());
  }
}
