package dev.postern.node.sandbox;

/** A command did not run to its end, through no fault of the node. */
public final class CommandException extends RuntimeException {
  /** Why. */
  public enum Reason {
    /** Its user, folder or program does not exist, or it can't be put to the kernel. */
    INVALID,
    NOT_RUNNING,
    TOO_MANY,
    SANDBOX_STOPPED
  }

  private final Reason reason;

  public CommandException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  static CommandException invalid(String message) {
    return new CommandException(Reason.INVALID, message);
  }

  public static CommandException notRunning() {
    return new CommandException(Reason.NOT_RUNNING, "the sandbox is not running");
  }

  public Reason reason() {
    return reason;
  }
}
