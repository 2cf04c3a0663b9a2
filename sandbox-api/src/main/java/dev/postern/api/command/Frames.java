package dev.postern.api.command;

import com.google.protobuf.ByteString;
import dev.postern.api.http.Field;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.SteerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Optional;

/** The messages of a command's WebSocket, read and written. */
final class Frames {
  private static final int DEFAULT_UNFOLLOWED_SECONDS = 300;
  private static final int DEFAULT_KEPT_SECONDS = 600;
  private static final int MAX_ID_BYTES = 256;
  private static final int MAX_TERMINAL_SIDE = 0xffff;

  private Frames() {}

  /** The first frame. */
  static ExecRequest opening(Field frame, Sandbox sandbox) {
    return switch (frame.get("type").text()) {
      case "execute" -> execute(frame, Command.read(frame).in(sandbox));
      case "reconnect" ->
          ExecRequest.newBuilder()
              .setSandboxId(sandbox.current().sandbox().toString())
              .setCommandId(frame.get("command_id").text(MAX_ID_BYTES))
              .setStdoutOffset(offset(frame.get("stdout_offset")))
              .setStderrOffset(offset(frame.get("stderr_offset")))
              .build();
      default ->
          throw frame.get("type").invalid("must be execute or reconnect, in the first message");
    };
  }

  private static ExecRequest execute(Field frame, ExecRequest.Builder request) {
    frame.get("ssh_agent_forward").refuseUnbuilt();
    if (!frame.get("command_id").isBlank()) {
      request.setCommandId(frame.get("command_id").text(MAX_ID_BYTES));
    }
    if (isSet(frame.get("pty"))) {
      request.setInput(ExecRequest.Input.INPUT_TERMINAL);
    } else if (!isSet(frame.get("close_stdin"))) {
      request.setInput(ExecRequest.Input.INPUT_OPEN);
    }
    int unfollowed = seconds(frame.get("idle_timeout_seconds"), DEFAULT_UNFOLLOWED_SECONDS);
    return request
        .setUnfollowedSeconds(isSet(frame.get("kill_on_disconnect")) ? 0 : unfollowed)
        .setKeptSeconds(seconds(frame.get("ttl_seconds"), DEFAULT_KEPT_SECONDS))
        .build();
  }

  /** A later frame. One of an unknown type is ignored, as clients ignore ours. */
  static Optional<SteerRequest> steering(Field frame, ExecRequest command) {
    var action =
        SteerRequest.newBuilder()
            .setSandboxId(command.getSandboxId())
            .setCommandId(command.getCommandId());
    switch (frame.get("type").text()) {
      case "input" -> action.setInput(ByteString.copyFromUtf8(frame.get("data").anyText()));
      case "close_stdin" -> action.setCloseInput(true);
      case "kill" -> action.setKill(true);
      case "resize" ->
          action
              .getResizeBuilder()
              .setColumns((int) frame.get("cols").integer(0, MAX_TERMINAL_SIDE))
              .setRows((int) frame.get("rows").integer(0, MAX_TERMINAL_SIDE));
      default -> {
        return Optional.empty();
      }
    }
    return Optional.of(action.build());
  }

  static JsonObject of(ExecEvent event, ExecRequest command) {
    return switch (event.getEventCase()) {
      case STARTED ->
          JsonObject.of(
              "type", "started", "command_id", command.getCommandId(), "pid", event.getStarted());
      case STDOUT -> output("stdout", event.getStdout(), event.getOffset());
      case STDERR -> output("stderr", event.getStderr(), event.getOffset());
      case EXIT ->
          event.getExit().getTimedOut()
              ? error("CommandTimeout", "the command timed out, and was killed")
              : JsonObject.of("type", "exit", "exit_code", event.getExit().getCode());
      case EVENT_NOT_SET -> JsonObject.of("type", "unknown");
    };
  }

  static JsonObject error(String type, String message) {
    return JsonObject.of("type", "error", "error_type", type, "error", message);
  }

  private static JsonObject output(String stream, ByteString text, long offset) {
    return JsonObject.of("type", stream, "data", text.toStringUtf8(), "offset", offset);
  }

  private static boolean isSet(Field flag) {
    return flag.optional(Field::bool).orElse(false);
  }

  private static long offset(Field field) {
    return field.optional(given -> given.integer(0, Long.MAX_VALUE)).orElse(0L);
  }

  /** -1 is never, and 0 the default. */
  private static int seconds(Field field, int usual) {
    return field
        .optional(given -> (int) given.integer(-1, Integer.MAX_VALUE))
        .filter(given -> given != 0)
        .orElse(usual);
  }
}
