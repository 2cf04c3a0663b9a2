package dev.postern.policy;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which requests get a credential: a header rule, a cloud rule or a callback.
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

  /** A cloud rule, which also covers the other hosts. */
  public static <C> Rule<C> forCloud(
      String name, Cloud cloud, List<HostPattern> others, C credential) {
    var hosts = Stream.concat(Stream.of(new HostPattern(cloud, WithPort.NONE)), others.stream());
    return new Rule<>(name, hosts.toList(), WithPort.NONE, Filter.NONE, false, credential);
  }

  public Optional<Cloud> cloud() {
    return hosts.getFirst().hosts() instanceof Cloud cloud ? Optional.of(cloud) : Optional.empty();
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
