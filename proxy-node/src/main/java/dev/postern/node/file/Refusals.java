package dev.postern.node.file;

import dev.postern.node.sandbox.linux.Errno;
import dev.postern.node.sandbox.linux.Stat;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Set;

/** Why a file call fails, in the statuses that its contract lists. */
final class Refusals {
  private Refusals() {}

  static StatusRuntimeException of(Errno e) {
    String cause = String.valueOf(e.getMessage());
    return switch (e.number()) {
      case Errno.ENOENT -> because(Status.NOT_FOUND, cause);
      case Errno.EACCES, Errno.EPERM ->
          because(Status.PERMISSION_DENIED, "permission denied to the sandbox's user");
      case Errno.ENOSPC -> because(Status.OUT_OF_RANGE, "the node's disk is full");
      case Errno.EXDEV ->
          invalid(
              "leads to another mount, such as /proc, /dev or a shared folder, which only commands can reach");
      default -> invalid(cause);
    };
  }

  /**
   * Whether it says that a name is gone or closed to the user, and not that the node has failed.
   */
  static boolean isOutOfReach(Errno e) {
    return Set.of(Errno.ENOENT, Errno.EACCES, Errno.EXDEV, Errno.ELOOP).contains(e.number());
  }

  static void requireFile(Stat stat) {
    if (!stat.isFile()) {
      throw invalid(
          stat.isFolder() ? "is a directory" : "is a pipe, a socket or a device, and not a file");
    }
  }

  static StatusRuntimeException invalid(String cause) {
    return because(Status.INVALID_ARGUMENT, cause);
  }

  static StatusRuntimeException because(Status status, String cause) {
    return status.withDescription(cause).asRuntimeException();
  }
}
