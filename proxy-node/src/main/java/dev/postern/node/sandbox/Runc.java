package dev.postern.node.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.postern.node.sandbox.linux.Console;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.proto.ExecRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The container runtime. It always detaches, so no process of its own stays behind. */
final class Runc {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path root;
  private final Path scratch;

  Runc(Host host) throws IOException {
    root = host.state("runc");
    scratch = host.state("scratch");
    Pid.adoptOrphans();
  }

  /** Starts a container whose root is in that mount namespace, and returns its init. */
  Pid run(UUID id, JsonNode config, Fd mountNamespace) throws IOException {
    try (var call = new Call()) {
      call.write("config.json", config);
      ProcessBuilder runc = call.detached(id, "run", "--no-new-keyring", "--bundle=" + call.dir);
      runc.command().addAll(0, List.of("nsenter", "--mount=" + mountNamespace.path()));
      return call.started(runc);
    }
  }

  /** Starts a process in a container, as the leader of a new session. */
  Pid exec(UUID id, JsonNode process, ExecRequest.Input input, Stdio stdio) throws IOException {
    try (var call = new Call()) {
      ProcessBuilder runc =
          call.detached(id, "exec", "--process=" + call.write("process.json", process));
      // A node started in the background ignores SIGINT or SIGHUP, and children inherit that.
      runc.command().addAll(0, List.of("env", "--default-signal"));
      if (input != ExecRequest.Input.INPUT_TERMINAL) {
        stdio.attach(runc, input == ExecRequest.Input.INPUT_OPEN);
        return call.started(runc);
      }
      try (var console = new Console(call.dir)) {
        runc.command().add(runc.command().size() - 1, "--console-socket=" + console.address());
        Pid started = call.started(runc);
        stdio.attach(console.receive());
        return started;
      }
    }
  }

  void update(UUID id, JsonNode resources) throws IOException {
    try (var call = new Call()) {
      call.await(
          call.runc(
              "update", "--resources=" + call.write("resources.json", resources), id.toString()));
    }
  }

  Cgroups cgroupsOf(UUID id) throws IOException {
    JsonNode paths = JSON.readTree(root.resolve(id + "/state.json").toFile()).path("cgroup_paths");
    return new Cgroups(paths.valueStream().map(path -> Path.of(path.asText())).toList());
  }

  /** Ends a container, if there is one, and removes its cgroups. */
  void delete(UUID id) throws IOException {
    delete(id, true);
  }

  /** The same for a container whose init has ended, without the 100 ms that force takes. */
  void deleteEnded(UUID id) throws IOException {
    delete(id, false);
  }

  private void delete(UUID id, boolean force) throws IOException {
    if (Files.exists(root.resolve(id.toString()))) {
      try (var call = new Call()) {
        call.await(call.runc("delete", "--force=" + force, id.toString()));
      }
    }
  }

  /** Every container, with the pid of its init, or 0 if that has ended. */
  Map<UUID, Integer> list() throws IOException {
    try (var call = new Call()) {
      var listing = call.dir.resolve("list.json").toFile();
      call.await(call.runc("list", "--format=json").redirectOutput(listing));
      var inits = new HashMap<UUID, Integer>();
      for (JsonNode container : JSON.readTree(listing)) {
        inits.put(UUID.fromString(container.path("id").asText()), container.path("pid").asInt());
      }
      try (var folders = Files.newDirectoryStream(root)) {
        for (Path folder : folders) {
          // A power loss can leave a state that runc can neither read nor delete.
          if (!inits.containsKey(UUID.fromString(folder.getFileName().toString()))) {
            Programs.erase(folder);
          }
        }
      }
      return inits;
    }
  }

  /** One run of runc, and the files that it reads and writes. */
  private final class Call implements AutoCloseable {
    private final Path dir = Files.createTempDirectory(scratch, "runc");
    private final Path log = dir.resolve("log");
    private final Path pid = dir.resolve("pid");

    Call() throws IOException {}

    Path write(String name, JsonNode content) throws IOException {
      return Files.write(dir.resolve(name), JSON.writeValueAsBytes(content));
    }

    ProcessBuilder runc(String... arguments) {
      var command = new ArrayList<>(List.of("runc", "--root=" + root, "--log=" + log));
      command.add("--log-format=json");
      command.addAll(List.of(arguments));
      return Programs.prepare(command);
    }

    ProcessBuilder detached(UUID id, String... arguments) {
      ProcessBuilder runc = runc(arguments);
      runc.command().addAll(List.of("--detach", "--pid-file=" + pid, id.toString()));
      return runc;
    }

    Pid started(ProcessBuilder runc) throws IOException {
      await(runc);
      return Pid.open(Integer.parseInt(Files.readString(pid)));
    }

    void await(ProcessBuilder runc) throws IOException {
      if (!Programs.succeeds(runc.start())) {
        List<String> lines = Files.exists(log) ? Files.readAllLines(log) : List.of();
        throw new IOException(
            lines.isEmpty()
                ? "runc was killed, or did not answer"
                : JSON.readTree(lines.getLast()).path("msg").asText());
      }
    }

    @Override
    public void close() throws IOException {
      try (var files = Files.newDirectoryStream(dir)) {
        for (Path file : files) {
          Files.delete(file);
        }
      }
      Files.delete(dir);
    }
  }
}
