package dev.postern.node.proxy.upstream;

import dev.postern.policy.Address;
import dev.postern.policy.AddressGuard;
import dev.postern.policy.Cidr;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The address guard of this node, kept current as its interfaces come and go. */
public final class NodeGuard implements Supplier<AddressGuard> {
  private final List<AddressGuard.Opening> openings;
  private final List<Cidr> internal;
  private final Set<Integer> ownPorts;
  private volatile AddressGuard guard;

  public NodeGuard(String privateCidrs, String internalCidrs, Set<Integer> ownPorts)
      throws SocketException {
    openings = Settings.list("POSTERN_PRIVATE_CIDRS", privateCidrs, AddressGuard.Opening::parse);
    internal = Settings.list("POSTERN_INTERNAL_CIDRS", internalCidrs, Cidr::parse);
    this.ownPorts = ownPorts;
    guard = new AddressGuard(openings, internal, interfaceAddresses(), ownPorts);
  }

  public void refresh() throws SocketException {
    guard = new AddressGuard(openings, internal, interfaceAddresses(), ownPorts);
  }

  @Override
  public AddressGuard get() {
    return guard;
  }

  private static Set<Address> interfaceAddresses() throws SocketException {
    return NetworkInterface.networkInterfaces()
        .flatMap(NetworkInterface::inetAddresses)
        .map(Address::new)
        .collect(Collectors.toUnmodifiableSet());
  }
}
