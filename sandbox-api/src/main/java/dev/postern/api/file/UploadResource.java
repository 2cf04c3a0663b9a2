package dev.postern.api.file;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import dev.postern.api.http.Described;
import dev.postern.api.http.Routes;
import dev.postern.proto.WriteReply;
import dev.postern.proto.WriteRequest;
import io.grpc.StatusException;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

/** Writes a file in a sandbox, whole or not at all. */
@Path(Routes.SANDBOXES + "/{name}/upload")
@RunOnVirtualThread
public class UploadResource {
  /** More than a body holds besides its file. */
  private static final long FRAMING_BYTES = 256 << 10;

  /** The path is absolute. */
  @RegisterForReflection
  public record Written(String path, long written) {}

  private final FileCalls calls;

  UploadResource(FileCalls calls) {
    this.calls = calls;
  }

  @POST
  @Described(value = "Write a file, whole or not at all", example = Described.FILE, query = "path")
  public Written upload(String name, HttpServerRequest request) {
    ByteString path = PathParameter.of(request);
    if (path.toStringUtf8().matches("(?s).*/\\.?")) {
      throw Failure.WRITE.of(400, path, "is a directory's path: add the file's name");
    }
    FileCalls.Place place = calls.reach(name, path);
    var part = new FilePart(new RequestBody(request), request.getHeader("Content-Type"));
    try (var node = new Transfer<>(place.node().write())) {
      node.send(
          WriteRequest.newBuilder()
              .setTarget(place.target())
              .setAtLeast(leastSize(request))
              .build());
      node.receive();
      for (ByteString data = part.next(); !data.isEmpty(); data = part.next()) {
        node.send(WriteRequest.newBuilder().setData(data).build());
      }
      node.finish();
      WriteReply done = node.receive();
      return new Written(done.getPath(), done.getWritten());
    } catch (StatusException e) {
      throw Failure.WRITE.of(path, e);
    }
  }

  private static long leastSize(HttpServerRequest request) {
    Long length = Longs.tryParse(Strings.nullToEmpty(request.getHeader("Content-Length")));
    return length == null ? 0 : Math.max(0, length - FRAMING_BYTES);
  }
}
