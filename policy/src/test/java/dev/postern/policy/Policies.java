package dev.postern.policy;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Short ways to write policies and requests. A rule's credential is its name. */
final class Policies {
  private Policies() {}

  record Sent(
      boolean tls, String method, String authority, String path, Map<String, List<String>> headers)
      implements Request {
    @Override
    public List<String> headerValues(String name) {
      return headers.getOrDefault(name, List.of());
    }
  }

  static Destinations list(String... entries) {
    return new Destinations(Arrays.stream(entries).map(Destinations.Entry::parse).toList());
  }

  static Access allow(String... entries) {
    return new Access.AllowList(list(entries));
  }

  static Access deny(String... entries) {
    return new Access.DenyList(list(entries));
  }

  static Rule<String> rule(String name, String host, String... paths) {
    var patterns = Arrays.stream(paths).map(PathPattern::parse).toList();
    return rule(name, host, new Rule.Filter(patterns, List.of(), List.of(), false));
  }

  static Rule<String> rule(String name, String host, Rule.Filter filter) {
    return new Rule<>(name, List.of(HostPattern.parse(host)), 0, filter, false, name);
  }

  static Policy<String> policy(Access access, List<Rule<String>> rules) {
    return new Policy<>(access, Destinations.NONE, rules, List.of());
  }

  static Destination at(String authority) {
    return Destination.parse(authority, Destination.HTTPS);
  }

  /** The outcome of a GET: the refusal's reason, or the credential and where it goes. */
  static String get(Policy<String> policy, String url) {
    int start = url.indexOf("://") + 3;
    int path = url.indexOf('/', start);
    boolean tls = url.startsWith("https");
    String authority = url.substring(start, path);
    return outcome(
        policy.decide(Destination.parse(authority, tls ? 443 : 80)),
        new Sent(tls, "GET", authority, url.substring(path), Map.of()));
  }

  static String outcome(Verdict<String> verdict, Request request) {
    return switch (verdict.onRequest(request)) {
      case Decision.Deny<String>(var refusal) -> refusal.reason().name();
      case Decision.Forward<String>(var upstream, var tls, var rule, var cloud) ->
          "%s to %s://%s"
              .formatted(
                  (rule == null ? "nothing" : rule.credential())
                      + (cloud == null ? "" : " and " + cloud.credential()),
                  tls ? "https" : "http",
                  upstream.destination());
    };
  }
}
