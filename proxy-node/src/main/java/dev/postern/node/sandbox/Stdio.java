package dev.postern.node.sandbox;

import com.google.protobuf.ByteString;
import dev.postern.node.sandbox.linux.Pipe;
import dev.postern.node.sandbox.linux.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The node's ends of a command's input and output. */
final class Stdio {
  private static final Logger LOG = Logger.getLogger(Stdio.class);
  private static final ByteString END_OF_INPUT = ByteString.copyFrom(new byte[] {4});
  private static final int WRITE_POLL_MILLIS = 100;

  /** Its stdout and stderr, or its terminal. */
  private final List<Pipe> outputs = new ArrayList<>();

  private @Nullable Pipe input;
  private final Map<Pipe, Standby> standbys = new ConcurrentHashMap<>();

  /** Gives a process that is about to start its pipes. */
  void attach(ProcessBuilder process, boolean withInput) throws IOException {
    outputs.add(Pipe.toRead());
    outputs.add(Pipe.toRead());
    process.redirectOutput(outputs.get(0).otherEnd()).redirectError(outputs.get(1).otherEnd());
    if (withInput) {
      input = Pipe.toWrite();
      process.redirectInput(input.otherEnd());
    }
  }

  /** Takes ownership of the terminal. */
  void attach(Pipe terminal) {
    outputs.add(terminal);
    input = terminal;
  }

  List<Pipe> outputs() {
    return List.copyOf(outputs);
  }

  /** Waits for room. What nobody is left to read is dropped. */
  void write(ByteString bytes) throws IOException {
    ByteString left = bytes;
    while (!left.isEmpty()) {
      Pipe pipe;
      int written;
      synchronized (this) {
        pipe = input;
        if (pipe == null || (written = pipe.write(left)) < 0) {
          return;
        }
      }
      left = left.substring(written);
      if (written == 0) {
        Task.run(() -> pipe.fd().awaitWritable(WRITE_POLL_MILLIS));
      }
    }
  }

  void closeInput() throws IOException {
    if (isTerminal()) {
      write(END_OF_INPUT);
    } else {
      dropInput();
    }
  }

  synchronized void resize(int columns, int rows) {
    if (input != null) {
      input.resize(columns, rows);
    }
  }

  /** Lets the command write on if the node dies. A terminal would hang up all the same. */
  void safeguard() {
    outputs.forEach(this::standbyFor);
  }

  private Optional<Standby> standbyFor(Pipe pipe) {
    try {
      if (!isTerminal() && !standbys.containsKey(pipe)) {
        standbys.put(pipe, Standby.on(pipe));
      }
    } catch (IOException e) {
      LOG.warnf("A command's processes may die as they write, once the node stops reading: %s", e);
    }
    return Optional.ofNullable(standbys.get(pipe));
  }

  /**
   * A terminal hangs up. Jobs that still have a pipe can write on, at the cost of these cgroups.
   */
  void close(Cgroups sandbox) {
    dropInput();
    for (Pipe pipe : outputs) {
      try (pipe) {
        if (pipe.read().isPresent()) {
          standbyFor(pipe).ifPresent(standby -> standby.release(sandbox));
        } else {
          Optional.ofNullable(standbys.get(pipe)).ifPresent(Standby::dismiss);
        }
      }
    }
  }

  private synchronized void dropInput() {
    if (input != null && !isTerminal()) {
      input.close();
    }
    input = null;
  }

  private boolean isTerminal() {
    return outputs.size() == 1;
  }
}
