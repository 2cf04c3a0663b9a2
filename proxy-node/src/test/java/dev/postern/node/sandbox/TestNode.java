package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.sandbox.linux.Programs;
import dev.postern.proto.Limits;
import dev.postern.proto.RuleSet;
import dev.postern.proto.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Real sandboxes for one test, in a mode-700 folder whose name would upset a mount's options. */
public final class TestNode implements BeforeEachCallback, AfterEachCallback {
  public static final Path SNAPSHOT = Path.of(System.getenv("POSTERN_CACHE"), "snapshot");

  private final List<Sandbox> started = new ArrayList<>();
  private List<String> foreignTraces = List.of();
  private Path dir;
  private Host host;
  private EchoProxy proxy;
  private Sandboxes sandboxes;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException, CertificateException {
    dir = Files.createTempDirectory("a node, x=y");
    Path shared = Files.createTempDirectory("shared");
    Files.createSymbolicLink(dir.resolve("shared"), Layer.permit(shared, "rwxrwxrwx"));
    shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
            + " -subj /CN=localhost -keyout shared/root.key -out shared/root.crt 2>&1;"
            + " chmod a+r shared/*");
    try (var pem = Files.newInputStream(shared.resolve("root.crt"))) {
      var root = CertificateFactory.getInstance("X.509").generateCertificate(pem);
      proxy = new EchoProxy(List.of((X509Certificate) root));
    }
    host = new Host(state(), SNAPSHOT, Optional.of(shared + " : " + javaHome() + ","));
    sandboxes = newSandboxes();
    foreignTraces = traces(UUID.randomUUID().toString());
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (Sandbox sandbox : started) {
      sandbox.stop("");
    }
    stopByScript();
    Programs.erase(shared());
    Programs.erase(dir);
  }

  private Sandboxes newSandboxes() throws IOException {
    return new Sandboxes(
        host, proxy, id -> SnapshotFiles.in(host.state("snapshots").resolve(id.toString())));
  }

  public static SandboxSpec.Builder spec() {
    return SandboxSpec.newBuilder()
        .setId(UUID.randomUUID().toString())
        .setRevision(1)
        .setGoal(SandboxSpec.Goal.GOAL_RUNNING)
        .setHostname("box")
        .setLimits(Limits.newBuilder().setCpuMillicores(64_000).setMemBytes(64L << 30))
        .setRules(RuleSet.newBuilder().setBindingId("first"));
  }

  public Sandbox start() throws IOException {
    return start(spec());
  }

  Sandbox start(SandboxSpec.Builder spec) throws IOException {
    started.add(sandboxes.start(spec.build()));
    return started.getLast();
  }

  public Sandboxes sandboxes() {
    return sandboxes;
  }

  /** Drops all that the node holds in memory, and leaves its sandboxes running. */
  public void crash() throws IOException {
    proxy.crash();
    sandboxes = newSandboxes();
  }

  public void stopByScript() throws IOException {
    crash();
    shell(System.getProperty("postern.checkout") + "/deploy/bin/postern-node --stop state");
  }

  public boolean isPrivileged() {
    return host.isPrivileged();
  }

  public Path state() {
    return dir.resolve("state");
  }

  /** Seen by every sandbox. It holds the proxy's root, {@code root.crt}, and {@code root.key}. */
  public Path shared() throws IOException {
    return dir.resolve("shared").toRealPath();
  }

  /** Seen by every sandbox too. */
  static String javaHome() {
    return System.getProperty("java.home");
  }

  /** The sandbox's cgroups, and the namespaces, mounts and runc files that this test added. */
  public List<String> traces(String id) throws IOException {
    return shell(
            """
            find /sys/fs/cgroup -name '*%s*' 2>/dev/null
            readlink /proc/[0-9]*/task/*/ns/{net,mnt} /proc/%d/fd/* 2>/dev/null |
              grep -E '^(net|mnt|user):' | grep -vFx "$(readlink /proc/self/ns/{net,mnt})"
            grep own/upper /proc/self/mountinfo
            find state/runc state/scratch -mindepth 1
            """
                .formatted(id, ProcessHandle.current().pid()))
        .lines()
        .filter(trace -> !foreignTraces.contains(trace))
        .toList();
  }

  private String shell(String script) throws IOException {
    Process process =
        new ProcessBuilder("bash", "-c", script)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(Programs.succeeds(process)).as("%s said %s", script, output).isTrue();
    return output;
  }
}
