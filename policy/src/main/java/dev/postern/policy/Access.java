package dev.postern.policy;

import java.util.Optional;

/** {@code access_control}: which destinations a sandbox may reach. */
public sealed interface Access {
  /** The default posture: any host, on ports 80 and 443. */
  Access DEFAULT = new DenyList(Destinations.NONE);

  Optional<Refusal> check(Destination destination);

  /** Why a destination passes, in the form of {@link Reason#code}. */
  String allowance();

  /** Only what is listed. An empty list closes everything. */
  record AllowList(Destinations entries) implements Access {
    @Override
    public String allowance() {
      return "in_allow_list";
    }

    @Override
    public Optional<Refusal> check(Destination destination) {
      if (opensPort(destination) || onWebPorts(destination).isPresent()) {
        return Optional.empty();
      }
      return Optional.of(
          new Refusal(
              Reason.NOT_IN_ALLOW_LIST,
              "%s is not in this sandbox's allow_list; the entry \"%s\" would allow it"
                  .formatted(destination, destination.entry())));
    }

    boolean opensPort(Destination destination) {
      return entries.find(destination.host(), destination.port()).isPresent();
    }

    /** Whether an entry other than {@code *} allows the destination. */
    boolean names(Destination destination) {
      return names(entries.find(destination.host(), destination.port()))
          || names(onWebPorts(destination));
    }

    private static boolean names(Optional<Destinations.Entry> entry) {
      return entry.filter(found -> !(found.hosts() instanceof Hosts.AnyName)).isPresent();
    }

    private Optional<Destinations.Entry> onWebPorts(Destination destination) {
      return destination.isWeb()
          ? entries.find(destination.host(), WithPort.NONE)
          : Optional.empty();
    }
  }

  /** Ports 80 and 443 of any host that is not listed. */
  record DenyList(Destinations entries) implements Access {
    @Override
    public String allowance() {
      return "not_in_deny_list";
    }

    @Override
    public Optional<Refusal> check(Destination destination) {
      Optional<Refusal> listed = checkListed(destination);
      if (listed.isPresent() || destination.isWeb()) {
        return listed;
      }
      return Optional.of(
          new Refusal(
              Reason.PORT_CLOSED,
              "only ports 80 and 443 are open; the allow_list entry \"%s\" would open this one"
                  .formatted(destination)));
    }

    Optional<Refusal> checkListed(Destination destination) {
      Optional<Destinations.Entry> entry = entries.findOnAnyPort(destination);
      if (entry.isEmpty() && destination.host() instanceof Address address) {
        entry = entries.findOnAnyPort(new Destination(address.unwrapped(), destination.port()));
      }
      return entry.map(found ->
          new Refusal(
              Reason.IN_DENY_LIST,
              "%s is denied by the entry \"%s\" of this sandbox's deny_list"
                  .formatted(destination, found)));
    }
  }
}
