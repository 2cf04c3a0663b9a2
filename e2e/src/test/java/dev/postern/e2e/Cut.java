package dev.postern.e2e;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** Until it is closed, no packet reaches these services' ports for their peers. */
final class Cut implements AutoCloseable {
  private Cut(String verdict, Stack stack, String... services) {
    String ports =
        Stream.of(services)
            .map(service -> Integer.toString(stack.port(service)))
            .collect(joining(", "));
    Host.run(
            "nft",
            "add table inet cut; add chain inet cut in { type filter hook input priority 0; }; add rule inet cut in tcp dport { %s } %s"
                .formatted(ports, verdict))
        .output();
  }

  static Cut dropping(Stack stack, String... services) {
    return new Cut("drop", stack, services);
  }

  static Cut resetting(Stack stack, String... services) {
    return new Cut("reject with tcp reset", stack, services);
  }

  @Override
  public void close() {
    Host.run("nft", "delete table inet cut").output();
  }
}
