package dev.postern.api.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.Exit;
import io.grpc.Status;
import java.io.ByteArrayOutputStream;
import java.util.Iterator;

/** What a command printed, and how it ended. Bytes that are not UTF-8 become U+FFFD. */
record Result(String stdout, String stderr, int exitCode, boolean timedOut, boolean truncated) {
  private static final int MAX_MEBIBYTES = 8;

  /** As timeout(1) exits. */
  private static final int TIMED_OUT = 124;

  /** Waits for the command to end. Output past the limit is dropped, and the command runs on. */
  static Result collect(Iterator<ExecEvent> events) {
    var stdout = new Output();
    var stderr = new Output();
    Exit exit = null;
    while (events.hasNext()) {
      ExecEvent event = events.next();
      switch (event.getEventCase()) {
        case STDOUT -> stdout.add(event.getStdout());
        case STDERR -> stderr.add(event.getStderr());
        case EXIT -> exit = event.getExit();
        case EVENT_NOT_SET -> {}
      }
    }
    if (exit == null) {
      throw Status.ABORTED.withDescription("its node sent no exit code").asRuntimeException();
    }
    // SDKs drop fields that they don't know, so stderr says these things too.
    String notes =
        stdout.note("stdout")
            + stderr.note("stderr")
            + (exit.getTimedOut() ? "\npostern: the command timed out, and was killed\n" : "");
    return new Result(
        stdout.text(),
        stderr.text() + notes,
        exit.getTimedOut() ? TIMED_OUT : exit.getCode(),
        exit.getTimedOut(),
        stdout.truncated || stderr.truncated);
  }

  private static final class Output {
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private boolean truncated;

    void add(ByteString chunk) {
      int room = (MAX_MEBIBYTES << 20) - kept.size();
      truncated |= chunk.size() > room;
      kept.writeBytes(chunk.substring(0, Math.min(room, chunk.size())).toByteArray());
    }

    String text() {
      return kept.toString(UTF_8);
    }

    String note(String stream) {
      return truncated ? "\npostern: %s was cut at %d MiB\n".formatted(stream, MAX_MEBIBYTES) : "";
    }
  }
}
