package dev.postern.policy;

import java.util.List;

/**
 * Which requests get a credential: a header rule or a callback.
 *
 * @param port 0, or the one port that the rule covers
 * @param <C> the credential, which policy chooses and never looks into
 */
public record Rule<C>(
    String name,
    List<HostPattern> hosts,
    int port,
    Filter filter,
    boolean allowCleartext,
    C credential) {

  /** Narrows a rule to some of its hosts' requests. An empty list leaves that part open. */
  public record Filter(
      List<PathPattern> paths,
      List<Method> methods,
      List<HeaderCondition> headers,
      boolean httpsOnly) {
    public static final Filter NONE = new Filter(List.of(), List.of(), List.of(), false);

    boolean passes(Request request) {
      return (request.tls() || !httpsOnly)
          && (methods.isEmpty() || methods.contains(new Method(request.method())))
          && (headers.isEmpty() || headers.stream().allMatch(header -> header.holdsFor(request)))
          && (paths.isEmpty() || passes(request.path()));
    }

    private boolean passes(String path) {
      return paths.stream().anyMatch(pattern -> pattern.matches(path)) && Paths.isPlain(path);
    }
  }

  boolean covers(Destination destination) {
    if (port != WithPort.NONE && port != destination.port()) {
      return false;
    }
    for (HostPattern pattern : hosts) {
      boolean onPort =
          pattern.port() == WithPort.NONE
              ? port != WithPort.NONE || destination.isWeb()
              : pattern.port() == destination.port();
      if (onPort && pattern.hosts().contains(destination.host())) {
        return true;
      }
    }
    return false;
  }

  /** Whether it matches the host, on whatever port. */
  boolean names(Host host) {
    return hosts.stream().anyMatch(pattern -> pattern.hosts().contains(host));
  }
}
