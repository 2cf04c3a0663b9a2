package dev.postern.policy;

import java.util.List;
import java.util.Optional;

/**
 * All that one sandbox may do on the network.
 *
 * @param <C> a credential
 */
public record Policy<C>(
    Access access, Destinations noProxy, List<Rule<C>> rules, List<Rule<C>> callbacks) {

  public static <C> Policy<C> closed() {
    return new Policy<>(
        new Access.AllowList(Destinations.NONE), Destinations.NONE, List.of(), List.of());
  }

  /**
   * For a call that the proxy itself makes to a URL in the config. Access control is the sandbox's
   * and has no say, but the address guard has.
   */
  public static <C> Verdict<C> ownCall(Destination destination) {
    return new Verdict<>(closed(), destination, Optional.empty(), false, true, List.of());
  }

  /** Decides on a destination. The verdict then answers for each step of a connection to it. */
  public Verdict<C> decide(Destination destination) {
    boolean exempt = noProxy.covers(destination);
    List<Rule<C>> covering = covering(rules, destination);
    if (covering.isEmpty() && rules.stream().noneMatch(rule -> rule.names(destination.host()))) {
      covering = covering(callbacks, destination);
    }
    boolean named =
        !covering.isEmpty() || (access instanceof Access.AllowList list && list.names(destination));
    return new Verdict<>(
        this, destination, access.check(destination), exempt, named, exempt ? List.of() : covering);
  }

  private static <C> List<Rule<C>> covering(List<Rule<C>> rules, Destination destination) {
    return rules.stream().filter(rule -> rule.covers(destination)).toList();
  }
}
