package dev.postern.api.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Strings;
import com.google.protobuf.ByteString;
import dev.postern.api.http.ApiError;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;

/** The {@code path} in a query. Vert.x would end it at a semicolon, and insist on UTF-8. */
final class PathParameter {
  private PathParameter() {}

  static ByteString of(HttpServerRequest request) {
    var query =
        new QueryStringDecoder(Strings.nullToEmpty(request.query()), ISO_8859_1, false, 1024, true);
    List<String> given;
    try {
      given = query.parameters().getOrDefault("path", List.of(""));
    } catch (IllegalArgumentException _) {
      throw invalid("must be percent-encoded, with %25 for a '%'");
    }
    String path = given.getFirst();
    if (path.isEmpty() || given.size() > 1) {
      throw invalid("is required, once");
    }
    if (path.length() > FileCalls.MAX_PATH_BYTES || path.indexOf(0) >= 0) {
      throw invalid("must be at most " + FileCalls.MAX_PATH_BYTES + " bytes long, with no NUL");
    }
    return ByteString.copyFrom(path, ISO_8859_1);
  }

  private static ApiError invalid(String cause) {
    return ApiError.invalid(List.of("query", "path"), cause);
  }
}
