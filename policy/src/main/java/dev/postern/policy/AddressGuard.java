package dev.postern.policy;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps sandboxes off the node and the networks around it, whatever their configs say.
 *
 * @param openings the ranges that the operator opened
 * @param internal ranges that count as private, though their addresses look public
 * @param nodeAddresses those of the node's interfaces
 * @param ownPorts the ports of Postern's services on the node
 */
public record AddressGuard(
    List<Opening> openings,
    List<Cidr> internal,
    Set<Address> nodeAddresses,
    Set<Integer> ownPorts) {
  /** Where the addresses that our DNS hands out come from. */
  public static final Cidr SYNTHETIC = Cidr.parse("198.18.0.0/15");

  private static final List<Cidr> NEVER =
      ranges(
          "169.254.0.0/16 fe80::/10", // link-local
          "168.63.129.16 100.100.100.200 192.0.0.192", // the clouds' other metadata services
          "fd00:ec2::254 fd00:ec2::23 fd20:ce::254",
          "0.0.0.0/8 :: 224.0.0.0/4 ff00::/8 255.255.255.255"); // unspecified, multicast
  private static final List<Cidr> PRIVATE_IPV4 =
      ranges(
          "127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16",
          "100.64.0.0/10", // carrier NAT
          "192.0.0.0/24 240.0.0.0/4", // reserved
          SYNTHETIC.toString());
  private static final List<Cidr> ROUTED = ranges("0.0.0.0/0 2000::/3");

  /** An entry of {@code POSTERN_PRIVATE_CIDRS}: a range, on one port or on all. */
  public record Opening(Cidr range, int port) {
    public static Opening parse(String text) {
      WithPort split = WithPort.split(text.strip());
      return new Opening(Cidr.parse(split.rest()), split.port());
    }

    boolean covers(Address address, int to) {
      return (port == WithPort.NONE || port == to) && range.contains(address);
    }
  }

  /**
   * Judges one address of a destination.
   *
   * @param named whether the sandbox's config names the destination's host
   */
  public Optional<Refusal> check(Destination destination, Address dialled, boolean named) {
    Address address = dialled.unwrapped();
    int port = destination.port();
    boolean onNode =
        address.ip().isLoopbackAddress()
            || nodeAddresses.contains(address)
            || nodeAddresses.contains(dialled);
    if (within(NEVER, address)) {
      return refuse(destination, "a link-local, metadata or multicast address", "can't open it");
    }
    if (onNode && ownPorts.contains(port)) {
      return refuse(destination, "one of Postern's own ports", "can't open it");
    }
    boolean isPrivate = within(PRIVATE_IPV4, address) || within(internal, address);
    if (!onNode && !isPrivate && within(ROUTED, address)) {
      return Optional.empty();
    }
    if (openings.stream().noneMatch(opening -> opening.covers(address, port))) {
      return refuse(destination, "a private address", "lets the operator open its range");
    }
    return named
        ? Optional.empty()
        : refuse(
            destination,
            "a private address",
            "opens it only for a host that the allow_list, a rule or a callback names");
  }

  /** Leaves the address out: a sandbox has no business mapping the operator's network. */
  private static Optional<Refusal> refuse(Destination destination, String what, String remedy) {
    return Optional.of(
        new Refusal(
            Reason.ADDRESS_GUARDED,
            "%s leads to %s; POSTERN_PRIVATE_CIDRS %s".formatted(destination, what, remedy)));
  }

  private static boolean within(List<Cidr> ranges, Address address) {
    return ranges.stream().anyMatch(range -> range.contains(address));
  }

  private static List<Cidr> ranges(String... groups) {
    return Stream.of(groups)
        .flatMap(group -> Arrays.stream(group.split(" ")))
        .map(Cidr::parse)
        .toList();
  }
}
