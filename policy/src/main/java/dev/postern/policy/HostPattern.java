package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

/** An entry of {@code match_hosts}: a name or a {@code *.} glob, with an optional port. */
public record HostPattern(Hosts hosts, int port) {
  public static HostPattern parse(String text) {
    Destinations.Entry entry = Destinations.Entry.parse(text);
    String shown = quote(entry.toString());
    return switch (entry.hosts()) {
      case Hosts.Named named -> new HostPattern(named, entry.port());
      case Hosts.Below below when below.parent().value().contains(".") ->
          new HostPattern(below, entry.port());
      case Hosts.Below _, Hosts.AnyName _, Cloud _ ->
          throw new InvalidInput(shown + " would send the credential to anyone: name a domain");
      case Hosts.Range _ ->
          throw new InvalidInput(shown + " is an address: only a host name can get a credential");
      case HostRegex _ ->
          throw new InvalidInput(shown + " is a regex: write a name, or a glob like *.example.com");
    };
  }

  @Override
  public String toString() {
    return WithPort.join(hosts, port);
  }
}
