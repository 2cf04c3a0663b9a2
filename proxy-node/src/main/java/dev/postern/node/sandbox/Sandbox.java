package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.CommandException.invalid;

import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.postern.node.Proxy;
import dev.postern.node.sandbox.linux.Pid;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.FileTarget;
import dev.postern.proto.Limits;
import dev.postern.proto.RuleSet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A started sandbox: its container, and its way out. Commands may run while it is changed. */
public final class Sandbox {
  private static final int MAX_COMMANDS = 256;

  /** How runc words the failures that the command is to blame for. */
  private static final Pattern BAD_PROGRAM = Pattern.compile("container process: exec: (.*)");

  private static final Pattern BAD_FOLDER =
      Pattern.compile("chdir to cwd \\((.*)\\) set in config.json failed(: .*)");

  private final Container container;
  private final Proxy.Gate gate;
  private final SandboxDir dir;
  private final Disk disk;
  private final Activity activity = new Activity();
  private final Semaphore commands = new Semaphore(MAX_COMMANDS);
  private volatile Limits limits = Limits.getDefaultInstance();
  private volatile @Nullable String stoppedFor;

  /** Until it is closed, once, the sandbox is not idle. */
  public interface Use extends AutoCloseable {
    @Override
    void close();
  }

  Sandbox(Container container, Proxy.Gate gate, SandboxDir dir) throws IOException {
    this.container = container;
    this.gate = gate;
    this.dir = dir;
    disk =
        new Disk(
            () ->
                LongMath.saturatedAdd(
                    DiskUsage.ofTree(dir.upper()),
                    DiskUsage.ofDeletedFiles(container.root().resolve("proc"))),
            () -> DiskUsage.written(container.root().resolve("proc")),
            dir.overfull());
  }

  /** False once it is stopped, or its init has ended. */
  public boolean isRunning() {
    return container.isRunning();
  }

  /** Whether the node has stopped it. */
  public boolean isStopped() {
    return stoppedFor != null;
  }

  /** Returns once these rules are in force. If it throws, the earlier ones still are. */
  public void enforce(RuleSet rules) {
    gate.enforce(rules);
  }

  /** The same, for new values of the secrets that they use. */
  public void enforce(Proxy.Rotation rotation) {
    gate.enforce(rotation);
  }

  /** Throws if the kernel refuses, as it may when more memory is in use than the new limit. */
  public void enforce(Limits next) throws IOException {
    if (next.getCpuMillicores() != limits.getCpuMillicores()
        || next.getMemBytes() != limits.getMemBytes()) {
      container.resize(next);
    }
    startedWith(next);
  }

  void startedWith(Limits first) {
    limits = first;
    disk.limitTo(first.getFsCapacityBytes());
  }

  public Limits limits() {
    return limits;
  }

  public Disk disk() {
    return disk;
  }

  /** A path for the node's own notes on the sandbox, which can't see it. It goes with its files. */
  public Path state(String name) {
    return dir.path().resolve(name);
  }

  /** Throws {@link CommandException} if the sandbox is not running. */
  public Use use() {
    if (!isRunning() || !activity.begin()) {
      throw CommandException.notRunning();
    }
    return activity::end;
  }

  /** The caller closes the visit. */
  public Visit visit(FileTarget target) throws IOException {
    Use use = use();
    try {
      return new Visit(this, use, container, target);
    } catch (IOException | RuntimeException e) {
      use.close();
      if (!isRunning()) {
        throw CommandException.notRunning();
      }
      throw e;
    }
  }

  /** Starts its idle time again. */
  public void touch() {
    activity.touch();
  }

  /** Once this is true, it takes no more commands, and the caller is to stop it. */
  public boolean hasIdledOut() {
    return activity.endIfIdleFor(Duration.ofSeconds(limits.getIdleSeconds()));
  }

  /** The caller closes the command. */
  public Command exec(ExecRequest request) throws IOException {
    Cgroups cgroups = cgroups();
    Use use = use();
    if (!commands.tryAcquire()) {
      use.close();
      throw CommandException.noRoom(
          "the sandbox is running its limit of " + MAX_COMMANDS + " commands at once");
    }
    var timeout = Duration.ofSeconds(Integer.toUnsignedLong(request.getTimeoutSeconds()));
    var stdio = new Stdio();
    Runnable release =
        () -> {
          commands.release();
          use.close();
          stdio.close(cgroups);
        };
    Cgroups.Strikes before = cgroups.strikes();
    Supplier<Optional<String>> limitMet = () -> limitMet(before, cgroups.strikes());
    try {
      Map<String, String> variables = gate.variables(request.getBoxEnvMap(), request.getEnvMap());
      Pid process = container.exec(request.toBuilder().putAllEnv(variables).build(), stdio);
      return new Command(process, stdio, timeout, this, limitMet, release);
    } catch (IOException | RuntimeException e) {
      release.run();
      blameCommand(String.valueOf(e.getMessage()));
      Optional<String> limit = limitMet.get();
      if (limit.isPresent()) {
        throw CommandException.noRoom(limit.get());
      }
      throw e;
    }
  }

  private Cgroups cgroups() throws IOException {
    try {
      return container.cgroups();
    } catch (IOException e) {
      blameCommand("");
      throw e;
    }
  }

  /** The kernel names no limit when it enforces one. */
  private Optional<String> limitMet(Cgroups.Strikes before, Cgroups.Strikes now) {
    if (now.kills() > before.kills()) {
      return Optional.of(
          "a process was killed for lack of memory; the sandbox's mem_bytes is "
              + (limits.getMemBytes() >> 20)
              + " MiB");
    }
    return Optional.of(
            "the sandbox reached its limit of " + Oci.MAX_PROCESSES + " processes and threads")
        .filter(_ -> now.forks() > before.forks());
  }

  /** Throws a better account of a failed exec, if there is one. */
  private void blameCommand(String failure) {
    if (!isRunning()) {
      throw CommandException.notRunning();
    }
    Matcher program = BAD_PROGRAM.matcher(failure);
    if (program.find()) {
      throw invalid("can't run the program " + program.group(1));
    }
    Matcher folder = BAD_FOLDER.matcher(failure);
    if (folder.find()) {
      throw invalid("can't enter the working folder " + folder.group(1) + folder.group(2));
    }
  }

  /** What to tell a command that its end has killed. */
  CommandException interruption() {
    String why = Strings.nullToEmpty(stoppedFor);
    return CommandException.lost(
        "the sandbox stopped while the command ran" + (why.isEmpty() ? "" : ": " + why));
  }

  /** Ends its connections and processes, and keeps its files. Safe to repeat. */
  public void stop(String reason) throws IOException {
    if (stoppedFor == null) {
      stoppedFor = reason;
      gate.close();
    }
    container.stop();
    disk.onStopped(() -> DiskUsage.ofTree(dir.upper()));
  }
}
