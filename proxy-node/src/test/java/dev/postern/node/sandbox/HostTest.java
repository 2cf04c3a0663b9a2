package dev.postern.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostTest {
  @TempDir Path dir;

  @Test
  void aMissingSnapshotIsNamed() {
    assertThatThrownBy(() -> new Host(dir, dir, Optional.empty()))
        .hasMessageContaining(dir + " holds no snapshot");
  }

  @Test
  void aSharedFolderMustExistAndMustNotShowTheNodesState() {
    assertThatThrownBy(() -> share("/usr," + dir.resolve("absent")))
        .hasMessageContaining("absent, which is not the absolute path of a folder");
    assertThatThrownBy(() -> share(dir.toString())).hasMessageContaining("the node's own state");
  }

  @Test
  void aLayerFollowsASnapshotsLinksOnlyInsideIt() throws IOException {
    Path outside = Files.createDirectory(dir.resolve("outside"));
    Path snapshot = dir.toRealPath().resolve("snapshot");
    Path inside = outside.getRoot().relativize(outside);
    Files.createDirectories(snapshot.resolve(inside));
    Files.createSymbolicLink(snapshot.resolve("etc"), outside);

    new Layer(dir.resolve("layer"), new GuestFiles(snapshot)).add("/etc/hosts", "text");

    assertThat(outside).isEmptyDirectory();
    assertThat(dir.resolve("layer").resolve(inside).resolve("hosts")).hasContent("text");
  }

  private Host share(String dirs) throws IOException {
    return new Host(dir.resolve("state"), TestNode.SNAPSHOT, Optional.of(dirs));
  }
}
