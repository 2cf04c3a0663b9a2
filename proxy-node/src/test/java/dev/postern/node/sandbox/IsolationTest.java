package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.Outcome.bash;
import static dev.postern.node.sandbox.Outcome.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IsolationTest {
  @RegisterExtension final TestNode node = new TestNode();
  private Sandbox box;

  @BeforeEach
  void start() throws IOException {
    box = node.start();
  }

  @Test
  void everyNamespaceIsItsOwn() throws IOException {
    for (String kind : List.of("cgroup", "ipc", "mnt", "net", "pid", "user", "uts")) {
      Path link = Path.of("/proc/self/ns", kind);
      assertThat(run(box, "readlink " + link))
          .startsWith(kind)
          .isNotEqualTo(Files.readSymbolicLink(link).toString());
    }
    assertThat(run(box, "exec ps -e -o comm=").lines()).containsExactly("init", "ps");
  }

  @Test
  void nothingNamesTheNodesFoldersCgroupsOrEnvironment() {
    String seen =
        run(box, "cat /proc/self/mountinfo /proc/self/cgroup /proc/1/{environ,cmdline}; env");

    assertThat(seen)
        .contains("overlay")
        .doesNotContain("x=y", TestNode.SNAPSHOT.toString(), "postern-", "POSTERN_", "cgroup2");
    assertThat(run(box, "ls /sys /proc/self/fd").split("\\s+"))
        .containsExactly("/proc/self/fd:", "0", "1", "2", "3", "/sys:", "devices");
  }

  @Test
  void neighboursShareNoFilesAndIfTheNodeHasIdsToGiveNoIds() throws IOException {
    run(box, "touch /tmp/mine /dev/shm/mine; rm /usr/bin/git");
    Sandbox neighbour = node.start();

    assertThat(run(neighbour, "find /tmp /dev/shm /usr/bin -name mine -o -name git"))
        .isEqualTo("/usr/bin/git");
    String mapping = "awk '{print $2}' /proc/self/uid_map";
    if (node.isPrivileged()) {
      assertThat(run(box, mapping)).isNotEqualTo("0").isNotEqualTo(run(neighbour, mapping));
    }
  }

  @Test
  void rootOwnsItsFilesButHasNoPowerOverNetworksOrMounts() {
    run(box, "echo >>/etc/shadow && chown 1:1 /usr/bin/jq");
    long capabilities = Long.parseLong(run(box, "awk '/CapBnd/{print $2}' /proc/self/status"), 16);
    long netAdminNetRawAndSysAdmin = 1 << 12 | 1 << 13 | 1 << 21;

    assertThat(capabilities).isNotZero();
    assertThat(capabilities & netAdminNetRawAndSysAdmin).isZero();
  }

  @Test
  void systemCallsOffTheListAreRefused() {
    // io_uring_setup has this number on every architecture. Unfiltered, it would say EFAULT.
    String script =
        """
        import ctypes, errno, socket
        libc = ctypes.CDLL(None, use_errno=True)
        def say(result): print("ok" if result >= 0 else errno.errorcode[ctypes.get_errno()])
        say(libc.socket(socket.AF_INET, socket.SOCK_STREAM, 0))
        say(libc.socket(socket.AF_VSOCK, socket.SOCK_STREAM, 0))
        say(libc.syscall(425, 1, None))
        say(libc.unshare(0x10000000))
        """;

    assertThat(run(box, "python3 -c '" + script + "'").lines())
        .containsExactly("ok", "EPERM", "EPERM", "EPERM");
  }

  @Test
  void aSharedFolderIsReadOnly() throws IOException {
    Path file = Layer.permit(Files.writeString(node.shared().resolve("note"), "hi"), "rw-rw-rw-");

    assertThat(run(box, "cat " + file)).isEqualTo("hi");
    assertThat(Outcome.of(box, bash("echo >" + file)).stderr()).contains("Read-only file system");
  }

  @Test
  void aSandboxCannotForkWithoutEnd() {
    String script =
        """
        import os
        count = 0
        try:
            while count < 5000: os.posix_spawn("/bin/true", ["true"], {}); count += 1
        except BlockingIOError: pass
        print(count)
        """;

    assertThat(Integer.parseInt(run(box, "python3 -c '" + script + "'"))).isBetween(4000, 4096);
  }

  @Test
  void memoryAndCpuAreLimitedIfTheNodeHasCgroups() throws IOException {
    var limits = Limits.newBuilder().setMemBytes(64 << 20).setCpuMillicores(500);
    var spec = TestNode.spec().setLimits(limits);
    Sandbox small = node.start(spec);
    Outcome greedy = Outcome.of(small, bash("python3 -c 'b\"x\" * (200 << 20)'"));

    assertThat(greedy.exit().getCode()).isEqualTo(node.isPrivileged() ? 137 : 0);
    assertThat(run(small, "echo alive")).isEqualTo("alive");
    if (node.isPrivileged()) {
      var quotas =
          node.traces(spec.getId()).stream()
              .flatMap(cgroup ->
                  Stream.of("cpu.cfs_quota_us", "cpu.max").map(name -> Path.of(cgroup, name)))
              .filter(Files::exists);
      assertThat(quotas)
          .singleElement(InstanceOfAssertFactories.PATH)
          .content()
          .startsWith("50000");
    }
  }
}
