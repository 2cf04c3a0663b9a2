package dev.postern.api.file;

import com.google.protobuf.ByteString;
import dev.postern.api.http.ApiError;
import dev.postern.api.sandbox.Lifecycle;
import io.grpc.Status;
import io.grpc.StatusException;

/** Words a node's refusal so that an SDK raises the right class of error. */
enum Failure {
  READ("ReadError"),
  WRITE("WriteError");

  private final String type;

  Failure(String type) {
    this.type = type;
  }

  ApiError of(ByteString path, StatusException refusal) {
    Status status = refusal.getStatus();
    String why = String.valueOf(status.getDescription());
    return switch (status.getCode()) {
      case NOT_FOUND -> at(404, "FileNotFound", path, why);
      case PERMISSION_DENIED -> at(403, "PermissionDenied", path, why);
      case INVALID_ARGUMENT -> of(400, path, why);
      case OUT_OF_RANGE -> of(413, path, why);
      case ABORTED -> of(409, path, why);
      case FAILED_PRECONDITION -> Lifecycle.notReady("");
      case RESOURCE_EXHAUSTED -> ApiError.of(429, "TooManyFileCalls", why);
      case INTERNAL -> of(500, path, "the sandbox's node failed; its log has the cause");
      default ->
          ApiError.of(
              502, "ConnectionError", "the sandbox's node was lost; the call is safe to repeat");
    };
  }

  ApiError of(int status, ByteString path, String why) {
    return at(status, type, path, why);
  }

  private static ApiError at(int status, String type, ByteString path, String why) {
    return ApiError.of(status, type, path.toStringUtf8() + ": " + why);
  }
}
