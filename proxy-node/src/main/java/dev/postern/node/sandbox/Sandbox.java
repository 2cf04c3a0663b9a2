package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.CommandException.invalid;

import dev.postern.node.Proxy;
import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.RuleSet;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A started sandbox: its container, and its way out. Commands may run while it is changed. */
public final class Sandbox {
  private static final int MAX_COMMANDS = 256;

  /** How runc words the failures that the command is to blame for. */
  private static final Pattern BAD_PROGRAM = Pattern.compile("container process: exec: (.*)");

  private static final Pattern BAD_FOLDER =
      Pattern.compile("chdir to cwd \\((.*)\\) set in config.json failed(: .*)");

  private final Container container;
  private final Proxy.Gate gate;
  private final Semaphore commands = new Semaphore(MAX_COMMANDS);
  private boolean gateClosed;

  Sandbox(Container container, Proxy.Gate gate) {
    this.container = container;
    this.gate = gate;
  }

  /** False once it is stopped, or its init has ended. */
  public boolean isRunning() {
    return container.isRunning();
  }

  /** Returns once these rules are in force. If it throws, the earlier ones still are. */
  public void enforce(RuleSet rules) {
    gate.enforce(rules);
  }

  /** Starts a command with its input closed. The caller closes it. */
  public Command exec(ExecRequest request) throws IOException {
    if (!isRunning()) {
      throw CommandException.notRunning();
    }
    if (!commands.tryAcquire()) {
      throw new CommandException(
          CommandException.Reason.TOO_MANY,
          "the sandbox is running its limit of " + MAX_COMMANDS + " commands at once");
    }
    var timeout = Duration.ofSeconds(Integer.toUnsignedLong(request.getTimeoutSeconds()));
    Pipe stdout = null;
    Pipe stderr = null;
    try {
      stdout = Pipe.open();
      stderr = Pipe.open();
      return new Command(container.exec(request, stdout, stderr), stdout, stderr, timeout, this);
    } catch (IOException | RuntimeException e) {
      try (Pipe _ = stdout;
          Pipe _ = stderr) {
        commandEnded();
      }
      blameCommand(String.valueOf(e.getMessage()));
      throw e;
    }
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

  void commandEnded() {
    commands.release();
  }

  /** Ends its connections and processes, and keeps its files. Safe to repeat. */
  public void stop() throws IOException {
    if (!gateClosed) {
      gateClosed = true;
      gate.close();
    }
    container.stop();
  }
}
