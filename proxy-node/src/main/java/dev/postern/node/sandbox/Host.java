package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.sandbox.linux.Volume;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** What the machine and its operator give to sandboxes, checked at start-up. */
@Singleton
public class Host {
  /** As many as it has ranges of user ids for. */
  public static final int MAX_SANDBOXES = 8_192;

  private static final List<String> PROGRAMS =
      List.of(
          "runc",
          "catatonit",
          "nft",
          "ip",
          "nsenter",
          "unshare",
          "setpriv",
          "setsid",
          "find",
          "tar");

  private final Path stateDir;
  private final Path snapshot;
  private final List<Path> sharedDirs = new ArrayList<>();
  private final boolean privileged;

  public Host(
      @ConfigProperty(name = "postern.node.state-dir") Path stateDir,
      @ConfigProperty(name = "postern.node.default-snapshot") Path snapshotDir,
      @ConfigProperty(name = "postern.shared-dirs") Optional<String> sharedDirs)
      throws IOException {
    for (String program : PROGRAMS) {
      Programs.find(program);
    }
    this.stateDir = Files.createDirectories(stateDir).toRealPath();
    Files.setPosixFilePermissions(stateDir, PosixFilePermissions.fromString("rwx------"));
    if (!Files.isDirectory(snapshotDir.resolve("rootfs"))) {
      throw new IOException(snapshotDir + " holds no snapshot: make one with build-snapshot");
    }
    snapshot = snapshotDir.resolve("rootfs").toRealPath();
    for (String dir : sharedDirs.orElse("").split("[,:]", -1)) {
      if (!dir.isBlank()) {
        this.sharedDirs.add(shareable(Path.of(dir.strip()).normalize()));
      }
    }
    privileged = IdRange.areAvailable();
  }

  private Path shareable(Path dir) throws IOException {
    String setting = "POSTERN_SHARED_DIRS names " + dir;
    if (!dir.isAbsolute() || !Files.isDirectory(dir)) {
      throw new IOException(setting + ", which is not the absolute path of a folder");
    }
    Path real = dir.toRealPath();
    if (stateDir.startsWith(real) || real.startsWith(stateDir)) {
      throw new IOException(setting + ", which would show sandboxes the node's own state");
    }
    return dir;
  }

  /** What this node can't do for its sandboxes. */
  public Optional<String> shortcomings() {
    return privileged
        ? Optional.empty()
        : Optional.of(
            "the node is not the machine's root: CPU and memory limits are not enforced, and"
                + " each sandbox has root as its only user");
  }

  /** Whether the node is the machine's root, with cgroups and user ids to give. */
  boolean isPrivileged() {
    return privileged;
  }

  /** The root folder of the default snapshot's current version. It never changes. */
  Path snapshot() {
    return snapshot;
  }

  /** Tells this node from others on the machine, such as one that was restored from its backup. */
  String tag() {
    return HexFormat.of().toHexDigits(stateDir.toString().hashCode());
  }

  List<Path> sharedDirs() {
    return List.copyOf(sharedDirs);
  }

  /** The one that holds the sandboxes' files. */
  public Volume volume() throws IOException {
    return Volume.holding(stateDir);
  }

  /** A folder of the node's state, made if it is missing. */
  public Path state(String name) throws IOException {
    return Files.createDirectories(stateDir.resolve(name));
  }
}
