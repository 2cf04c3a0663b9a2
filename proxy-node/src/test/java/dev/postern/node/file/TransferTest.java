package dev.postern.node.file;

import static dev.postern.node.sandbox.Outcome.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.TestNode;
import dev.postern.proto.FileSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TransferTest {
  @RegisterExtension final TestNode node = new TestNode();
  private Sandbox box;
  private Guest root;

  @BeforeEach
  void start() throws IOException {
    box = node.start();
    root = new Guest(box, "");
  }

  @Test
  void newFilesAndFoldersAreTheUsersAndAnOldFileKeepsItsMode() {
    run(box, "echo old >/opt/tool; chmod 4750 /opt/tool");
    root.write("a/./b//c", "new");
    root.write("/opt/tool", "replaced");

    assertThat(run(box, "stat -c '%u:%g %a' a a/b a/b/c /opt/tool").lines())
        .containsExactly("0:0 755", "0:0 755", "0:0 644", "0:0 750");
    assertThat(root.read("~/a/b/../b/c")).isEqualTo("new");
    assertThat(run(box, "cat /opt/tool; ls -A /opt")).isEqualTo("replacedtool");
  }

  @Test
  void anotherUserHasJustItsOwnRightsIfTheNodeHasIdsToGive() throws IOException {
    run(box, "echo dev:x:1000:100::/tmp:/bin/sh >>/etc/passwd; echo team:x:77:dev >>/etc/group");
    var dev = new Guest(box, "dev");
    if (!node.isPrivileged()) {
      assertThatThrownBy(() -> dev.read("/etc/passwd")).hasMessageContaining("ordinary user");
      return;
    }
    run(
        box,
        """
        install -d -m 2775 -g 77 /team; cd /team; echo a >shared; chmod 664 shared; echo a >fixed
        echo a >private; chmod 600 private; install -d -m 700 -o 1000 /dev-only\
        """);
    List<String> before = credentials();

    dev.write("mine/file", "a");
    dev.write("/team/new/file", "a");
    dev.write("/team/shared", "b");
    root.write("/tmp/mine/file", "by root");
    root.write("/dev-only/file", "by root");

    assertThat(run(box, "stat -c '%u:%g %a' /tmp/mine{,/file} /team/{new,new/file,shared}").lines())
        .containsExactly("1000:100 755", "1000:100 644", "1000:77 2755", "1000:77 644", "0:77 664");
    for (String path : List.of("/team/fixed", "/etc/new", "/usr/new/file")) {
      assertThatThrownBy(() -> dev.write(path, "b")).hasMessageStartingWith("PERMISSION_DENIED");
    }
    for (String path : List.of("/team/private", "/root/.bashrc")) {
      assertThatThrownBy(() -> dev.read(path)).hasMessageStartingWith("PERMISSION_DENIED");
    }
    assertThat(Guest.paths(dev.grep("/team", "a", "")))
        .containsExactly("/team/fixed", "/team/new/file");
    assertThat(credentials()).isEqualTo(before);
  }

  @Test
  void linksLeadWhereTheyWouldInsideTheSandbox(@TempDir Path outside) throws IOException {
    Path file = Files.writeString(outside.resolve("file"), "the node's");
    run(
        box,
        "ln -s %s absolute; ln -s ../../../../..%s relative; ln -s loop loop"
            .formatted(file, outside));

    assertThatThrownBy(() -> root.read("absolute")).hasMessageStartingWith("NOT_FOUND");
    assertThatThrownBy(() -> root.read("/../.." + file)).hasMessageStartingWith("NOT_FOUND");
    assertThatThrownBy(() -> root.write("loop", "")).hasMessageContaining("too many levels");
    root.write("absolute", "the sandbox's");

    assertThat(root.read("relative/file")).isEqualTo("the sandbox's");
    assertThat(run(box, "readlink absolute")).isEqualTo(file.toString());
    assertThat(file).hasContent("the node's");
  }

  @Test
  void aFolderSwappedForALinkMeanwhileLeadsNowhereOutside(@TempDir Path outside)
      throws IOException {
    Path file = Files.writeString(outside.resolve("file"), "the node's");
    run(
        box,
        """
        mkdir -p w/dir; cd w; ln -s %s link
        setsid python3 -c 'import ctypes
        while True: ctypes.CDLL(None).renameat2(-100, b"dir", -100, b"link", 2)' &>/dev/null &\
        """
            .formatted(outside));

    var seen = new HashSet<String>();
    while (seen.size() < 2) {
      for (int i = 0; i < 300; i++) {
        var _ = catchThrowable(() -> root.write("w/dir/../dir/file", "ours"));
        Throwable refusal = catchThrowable(() -> seen.add(root.read("w/dir/file")));
        if (refusal != null) {
          seen.add(refusal.getMessage());
        }
        assertThat(Guest.paths(root.grep("w", "node's", ""))).isEmpty();
      }
    }

    assertThat(seen).containsOnly("ours", "NOT_FOUND: no such file or directory");
    assertThat(file).hasContent("the node's");
    assertThat(outside.toFile().list()).containsExactly("file");
  }

  @Test
  void whatIsNotAPlainFileIsRefusedByName() throws IOException {
    run(box, "mkfifo pipe; ln -s /proc/1/root/etc/passwd magic");

    Map.of(
            "pipe",
            "is a pipe",
            "/etc",
            "is a directory",
            "/",
            "is a directory",
            "/etc/..",
            "is a directory",
            "magic",
            "another mount",
            "/dev/null",
            "another mount",
            node.shared() + "/root.key",
            "another mount",
            "x".repeat(256),
            "too long")
        .forEach((path, cause) -> {
          assertThatThrownBy(() -> root.read(path), path).hasMessageContaining(cause);
          assertThatThrownBy(() -> root.write(path, ""), path).hasMessageContaining(cause);
        });
    assertThatThrownBy(() -> root.read("/etc/passwd/a")).hasMessageStartingWith("NOT_FOUND");
    assertThatThrownBy(() -> root.write("/etc/passwd/a", ""))
        .hasMessageContaining("not a directory");
  }

  @Test
  void anUploadThatOutgrowsTheDiskLeavesTheOldFileAndNothingElse() throws IOException {
    box.enforce(box.limits().toBuilder().setFsCapacityBytes(32 << 20).build());
    run(box, "mkdir w; echo old >w/file; head -c 20M /dev/zero >ballast");
    String large = "x".repeat(16 << 20);

    assertThatThrownBy(() -> root.write("w/file", large)).hasMessageContaining("fs_capacity_bytes");
    assertThat(run(box, "ls -A w; cat w/file; rm ballast")).isEqualTo("file\nold");
    root.write("w/file", large);
  }

  @Test
  void aDownloadOutlastsAReplacementButNotATruncation() {
    root.write("file", "first");
    root.at(
        "file",
        visit -> {
          FileSpan all = FileSpan.newBuilder().setLength(5).build();
          try (var first = Download.open(visit)) {
            root.write("file", "other");
            var chunks = new ArrayList<ByteString>();
            first.send(all, chunks::add);
            assertThat(chunks).containsExactly(ByteString.copyFromUtf8("first"));
            try (var second = Download.open(visit)) {
              assertThat(second.stat().version()).isNotEqualTo(first.stat().version());
              run(box, "truncate -s 2 file");
              return assertThatThrownBy(() -> second.send(all, _ -> {}))
                  .hasMessageContaining("shrank");
            }
          }
        });
  }

  @Test
  void aSandboxNeedsNoToolsAndNoUsers() {
    run(box, "rm -rf /etc/passwd /etc/group /root /usr/bin");
    root.write("new/file", "text");

    assertThat(root.read("/new/file")).isEqualTo("text");
    assertThat(Guest.paths(root.grep("new", "ex", ""))).containsExactly("/new/file");
  }

  private static List<String> credentials() throws IOException {
    return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
        .filter(line -> line.matches("(Uid|Gid|Groups|CapEff):.*"))
        .toList();
  }
}
