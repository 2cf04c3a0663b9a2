package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.postern.node.Proxy;
import dev.postern.node.sandbox.linux.Durable;
import dev.postern.node.sandbox.linux.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;

/** The layer that all sandboxes on one snapshot share: their resolver and trusted roots. */
final class CommonLayers {

  /** Part of each layer's name. Raise it with any change to what a layer holds. */
  private static final int FORMAT = 3;

  private final Path dir;

  CommonLayers(Path dir) {
    this.dir = dir;
  }

  /** Made once, and named for what went into it, since a mounted layer must never change. */
  synchronized Path of(SnapshotFiles snapshot, GuestFiles files, List<X509Certificate> roots)
      throws IOException {
    Hasher name =
        Hashing.sha256().newHasher().putInt(FORMAT).putString(snapshot.top().toString(), UTF_8);
    roots.forEach(root -> name.putBytes(root.getSignature()));
    // Beside a stored snapshot, they go when it does.
    Path home = snapshot.isStored() ? snapshot.top().resolveSibling("layers") : dir;
    Path finished = home.resolve(name.hash().toString());
    if (!Files.exists(finished)) {
      var layer = new Layer(home.resolve("partial"), files);
      Programs.erase(layer.dir());
      layer.add("/etc/resolv.conf", "nameserver " + Proxy.RESOLVER_ADDRESS + "\n");
      Trust.install(roots, layer);
      Durable.syncTree(layer.dir());
      Durable.move(layer.dir(), finished);
    }
    return finished;
  }
}
