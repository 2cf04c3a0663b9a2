package dev.postern.node.sandbox;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Namespaces;
import dev.postern.node.sandbox.linux.Overlay;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.proto.Limits;
import dev.postern.proto.SandboxSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Describes containers and processes to runc, as the OCI runtime specification has it. What all of
 * them share is in the resources {@code container.jsonc} and {@code seccomp.jsonc}.
 */
final class Oci {
  /** Mounted, so that a sandbox can't remove what its next start needs. */
  private static final String INIT = "/dev/init";

  /** Threads count too. */
  static final int MAX_PROCESSES = 4096;

  private static final int CPU_PERIOD_MICROS = 100_000;
  private static final int MIN_CPU_MILLICORES = 10; // the kernel's smallest quota

  private final ObjectMapper json = new ObjectMapper().enable(JsonParser.Feature.ALLOW_COMMENTS);
  private final Host host;
  private final ObjectNode template;

  Oci(Host host) throws IOException {
    this.host = host;
    template = resource("container.jsonc");
    template.withObject("/root").put("path", Overlay.ROOT.toString());
    template.withArray("/process/args").add(INIT).add("-P");
    share(Programs.find("catatonit"), INIT);
    template.withObject("/linux").set("seccomp", resource("seccomp.jsonc"));
    host.sharedDirs().forEach(dir -> share(dir, dir.toString()));
    if (!host.isPrivileged()) {
      adaptToOneUser();
    }
  }

  private void share(Path source, String destination) {
    ObjectNode mount = template.withArray("/mounts").addObject().put("type", "bind");
    mount.put("source", source.toString()).put("destination", destination);
    List.of("rbind", "rprivate", "rro", "rnosuid", "rnodev")
        .forEach(mount.putArray("options")::add);
  }

  private void adaptToOneUser() {
    // No cgroup counts processes, but this limit is kept for each user namespace.
    ObjectNode limit = template.withArray("/process/rlimits").addObject();
    limit.put("type", "RLIMIT_NPROC").put("soft", MAX_PROCESSES).put("hard", MAX_PROCESSES);
    // There is no one to give a file to, and dpkg and tar give up when they can't. So it succeeds.
    ObjectNode chown = (ObjectNode) template.at("/linux/seccomp/syscalls/0");
    chown.put("action", "SCMP_ACT_ERRNO").put("errnoRet", 0);
  }

  ObjectNode container(SandboxSpec spec, Namespaces namespaces, IdRange ids) {
    ObjectNode config = template.deepCopy().put("hostname", spec.getHostname());
    ObjectNode linux = config.withObject("/linux");
    ArrayNode joined = linux.withArray("/namespaces");
    joined.addObject().put("type", "user").put("path", namespaces.user().toString());
    joined.addObject().put("type", "network").put("path", namespaces.network().toString());
    if (!ids.isSingle()) {
      // Relative to the node's cgroup, or in version 2 to its parent, whose limits then hold for
      // all.
      linux.put("cgroupsPath", "postern-" + spec.getId() + "-" + host.tag());
      linux.set("resources", resources(spec.getLimits()));
      linux.withObject("/sysctl").put("net.ipv4.ping_group_range", "0 " + (ids.size() - 1));
    }
    return config;
  }

  ObjectNode resources(Limits limits) {
    ObjectNode resources = json.createObjectNode();
    resources.putObject("pids").put("limit", MAX_PROCESSES);
    long bytes = limits.getMemBytes();
    if (bytes > 0) {
      resources.putObject("memory").put("limit", bytes).put("swap", bytes); // swap counts both
    }
    // A ceiling above what the node has is none, and cgroup v1 would refuse it.
    long millicores = limits.getCpuMillicores();
    boolean limited =
        millicores > 0 && millicores < Runtime.getRuntime().availableProcessors() * 1000L;
    long quota = Math.max(millicores, MIN_CPU_MILLICORES) * CPU_PERIOD_MICROS / 1000;
    resources.putObject("cpu").put("period", CPU_PERIOD_MICROS).put("quota", limited ? quota : -1);
    return resources;
  }

  ObjectNode process(Invocation command, boolean terminal) {
    Account user = command.user();
    ObjectNode process = template.withObject("/process").deepCopy().put("cwd", command.workDir());
    command.argv().forEach(process.putArray("args")::add);
    ArrayNode variables = process.putArray("env");
    command.env().forEach((name, value) -> variables.add(name + "=" + value));
    if (terminal) {
      process.put("terminal", true).putObject("consoleSize").put("height", 24).put("width", 80);
    }
    ObjectNode ids = process.putObject("user").put("uid", user.uid()).put("gid", user.gid());
    if (user.uid() == 0) {
      ObjectNode capabilities = process.withObject("/capabilities");
      capabilities.set("permitted", capabilities.get("bounding"));
      capabilities.set("effective", capabilities.get("bounding"));
    }
    if (host.isPrivileged()) {
      user.groups().forEach(ids.putArray("additionalGids")::add);
    }
    return process;
  }

  private ObjectNode resource(String name) throws IOException {
    try (var content = Oci.class.getResourceAsStream("/sandbox/" + name)) {
      return (ObjectNode) json.readTree(content);
    }
  }
}
