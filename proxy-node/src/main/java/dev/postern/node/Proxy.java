package dev.postern.node;

import dev.postern.proto.ResolveReply;
import dev.postern.proto.RuleSet;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Where the node's two halves meet: "here are this sandbox's listening sockets". */
public interface Proxy {
  /** Where a sandbox sends its DNS. It lies in the synthetic range, and is never handed out. */
  String RESOLVER_ADDRESS = "198.18.0.1";

  /**
   * The one address and port of a sandbox's loopback that is the proxy's: Google's metadata server.
   */
  String METADATA_ADDRESS = "127.0.169.254";

  int METADATA_PORT = 988;

  /**
   * File descriptors, opened inside a sandbox's network namespace: non-blocking, close-on-exec.
   *
   * @param tcp transparent listeners that get all TCP but the sandbox's loopback, DNS included
   * @param dns a bound IPv4 UDP socket that gets all DNS datagrams
   */
  record Listeners(List<Integer> tcp, int dns) {}

  /**
   * One change of workspace secrets, which is in the store before this is made. Gates that use the
   * same secrets in the same way share one read of them through it.
   */
  final class Rotation {
    private final Map<String, ResolveReply> byScope = new ConcurrentHashMap<>();

    public ResolveReply share(String scope, Supplier<ResolveReply> read) {
      return byScope.computeIfAbsent(scope, _ -> read.get());
    }
  }

  /** One sandbox's way out. It refuses everything until the first {@link #enforce}. */
  interface Gate extends AutoCloseable {
    /**
     * Resolves the secrets, and returns once the rules are in force. If it throws, the old ones
     * stay.
     */
    void enforce(RuleSet rules);

    /** The same, for the rules in force with their new workspace secrets. */
    void enforce(Rotation rotation);

    /** A command's variables, with the placeholders that the rules in force need. */
    Map<String, String> variables(Map<String, String> ofBox, Map<String, String> ofCommand);

    /** Ends every connection, and closes the listeners. */
    @Override
    void close();
  }

  /** What a sandbox must trust besides the public roots. May call the secrets service. */
  List<X509Certificate> roots();

  /**
   * Takes ownership of the listeners, even if it throws.
   *
   * @param stateDir the sandbox's folder on the node, which it can't see, and is erased with it
   */
  Gate open(UUID sandboxId, Listeners listeners, Path stateDir) throws IOException;
}
