package dev.postern.api.command;

import com.google.protobuf.ByteString;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.Exit;
import io.grpc.Status;
import java.util.Iterator;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** What a command printed, and how it ended. */
record Result(
    @Schema(implementation = String.class) Text stdout,
    @Schema(implementation = String.class) Text stderr,
    int exitCode,
    boolean timedOut,
    boolean truncated) {
  /** As timeout(1) exits. */
  private static final int TIMED_OUT = 124;

  /** Waits for the command to end. Output past the limit is dropped, and the command runs on. */
  static Result collect(Iterator<ExecEvent> events, Output stdout, Output stderr) {
    Exit exit = null;
    while (events.hasNext()) {
      ExecEvent event = events.next();
      switch (event.getEventCase()) {
        case STDOUT -> stdout.add(event.getStdout());
        case STDERR -> stderr.add(event.getStderr());
        case EXIT -> exit = event.getExit();
        case STARTED, EVENT_NOT_SET -> {}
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
        new Text(stdout.bytes()),
        new Text(stderr.bytes().concat(ByteString.copyFromUtf8(notes))),
        exit.getTimedOut() ? TIMED_OUT : exit.getCode(),
        exit.getTimedOut(),
        stdout.truncated() || stderr.truncated());
  }
}
