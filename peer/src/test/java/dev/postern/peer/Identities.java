package dev.postern.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Issues TLS folders, as {@link PeerConfig} describes them, under a CA on disk. */
public record Identities(Path caCertificate, Path caKey) {
  private static final Path TARGET = Path.of("target").toAbsolutePath();
  private static final String REQUEST = "openssl req -x509 -nodes -days 2 ";
  private static final String NEW_KEY = REQUEST + "-newkey ec -pkeyopt ec_paramgen_curve:P-256";

  static Identities newCa(Path dir) {
    shell(dir, NEW_KEY + " -subj /CN=services -keyout ca.key -out ca.crt");
    return new Identities(dir.resolve("ca.crt"), dir.resolve("ca.key"));
  }

  /** The node that a test knows by this label. {@link #issue} gives its name its own key. */
  public static Peer.Node node(String label) {
    return new Peer.Node(
        shell(
            TARGET,
            """
            mkdir -p node-keys && cd node-keys
            [[ -f %s ]] || openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out %<s
            id=$(openssl pkey -in %<s -pubout -outform DER | sha256sum | cut -c-32)
            cp %<s $id.node.postern.internal && echo -n $id
            """
                .formatted(label)));
  }

  /** A folder for these DNS names. A real peer has exactly one. */
  public Path issue(String... names) {
    try {
      Path dir = Files.createTempDirectory(caKey.getParent(), "tls");
      Files.copy(caCertificate, dir.resolve("ca.crt"));
      Path nodeKey = TARGET.resolve("node-keys").resolve(names[0]);
      shell(
          dir,
          (Files.exists(nodeKey) ? REQUEST + "-key '" + nodeKey + "'" : NEW_KEY)
              + " -subj /CN=peer -keyout tls.key -out tls.crt -CA ca.crt -CAkey '%s'"
                  .formatted(caKey)
              + " -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:"
              + String.join(",DNS:", names));
      return dir;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a command that must succeed, and returns what it printed. */
  public static String shell(Path dir, String command) {
    try {
      Process process =
          new ProcessBuilder("bash", "-c", command)
              .directory(dir.toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new AssertionError(command + " failed:\n" + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
