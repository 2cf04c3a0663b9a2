package dev.postern.node.sandbox;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;

/** A command did not run to its end, or can't be followed. Its status is the call's. */
public final class CommandException extends StatusRuntimeException {
  private CommandException(Status status, String message) {
    super(status.withDescription(message));
  }

  /** Its user, folder or program does not exist, or it can't be put to the kernel. */
  static CommandException invalid(String message) {
    return new CommandException(Status.INVALID_ARGUMENT, message);
  }

  /** It was not started, for a limit that this names. */
  public static CommandException noRoom(String why) {
    return new CommandException(Status.RESOURCE_EXHAUSTED, why);
  }

  public static CommandException notRunning() {
    return new CommandException(Status.FAILED_PRECONDITION, "the sandbox is not running");
  }

  public static CommandException lost(String why) {
    return new CommandException(Status.ABORTED, why);
  }

  public static CommandException unknown() {
    return new CommandException(Status.NOT_FOUND, "the sandbox has run no command with this id");
  }

  public static CommandException expired() {
    return new CommandException(
        Status.OUT_OF_RANGE, "a command with this id has run, and its output is no longer kept");
  }
}
