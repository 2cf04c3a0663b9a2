package dev.postern.api.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.postern.api.http.Described;
import dev.postern.api.http.Routes;
import dev.postern.proto.FileFacts;
import dev.postern.proto.FileSpan;
import dev.postern.proto.ReadReply;
import dev.postern.proto.ReadRequest;
import io.grpc.StatusException;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HEAD;
import jakarta.ws.rs.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Reads a file of a sandbox, or part of one. */
@Path(Routes.SANDBOXES + "/{name}/download")
@RunOnVirtualThread
public class DownloadResource {
  private static final long HTTP2_INTERNAL_ERROR = 2;

  private final FileCalls calls;

  DownloadResource(FileCalls calls) {
    this.calls = calls;
  }

  @HEAD
  @Described(value = "Get a file's size, ETag and time", query = "path")
  public void stat(String name, HttpServerRequest request) {
    download(name, request);
  }

  @GET
  @Described(value = "Read a file, or a Range of it", query = "path")
  public void download(String name, HttpServerRequest request) {
    ByteString path = PathParameter.of(request);
    FileCalls.Place place = calls.reach(name, path);
    try (var node = new Transfer<>(place.node().read())) {
      node.send(ReadRequest.newBuilder().setTarget(place.target()).build());
      FileSpan span = setHeaders(request, path, node.receive().getFacts());
      long length = request.method().equals(HttpMethod.HEAD) ? 0 : span.getLength();
      relay(node, span.toBuilder().setLength(length).build(), request.response());
    } catch (StatusException e) {
      throw Failure.READ.of(path, e);
    }
  }

  /** Returns what the body is to hold. */
  private static FileSpan setHeaders(HttpServerRequest request, ByteString path, FileFacts file) {
    HttpServerResponse response = request.response();
    long size = file.getSize();
    String etag = '"' + file.getVersion() + '"';
    String range = request.method().equals(HttpMethod.GET) ? header(request, "Range") : "";
    response
        .putHeader("ETag", etag)
        .putHeader("Accept-Ranges", "bytes")
        .putHeader("Last-Modified", Timestamps.lastModified(file));
    var span = FileSpan.newBuilder();
    switch (Selection.of(
        header(request, "If-None-Match"), header(request, "If-Range"), range, etag, size)) {
      case Selection.Unchanged _ -> {
        response.setStatusCode(304);
        return span.build();
      }
      case Selection.PastTheEnd _ -> {
        response.putHeader("Content-Range", "bytes */" + size);
        throw Failure.READ.of(416, path, "the range starts past its end, at " + size + " bytes");
      }
      case Selection.Part(long offset, long length) -> {
        response
            .setStatusCode(206)
            .putHeader(
                "Content-Range", "bytes " + offset + "-" + (offset + length - 1) + "/" + size);
        span.setOffset(offset).setLength(length);
      }
      case Selection.Whole _ -> span.setLength(size);
    }
    // A sandbox's file must never run as a page of the API's origin.
    response
        .putHeader("Content-Type", "application/octet-stream")
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Cache-Control", "private, no-cache")
        .putHeader("Content-Length", Long.toString(span.getLength()));
    return span.build();
  }

  /** A failure breaks the response off short of its length, so that no client takes it as whole. */
  private static void relay(
      Transfer<ReadRequest, ReadReply> node, FileSpan span, HttpServerResponse response) {
    try {
      if (span.getLength() > 0) {
        node.send(ReadRequest.newBuilder().setSpan(span).build());
      }
      Future<Void> previous = Future.succeededFuture();
      for (long left = span.getLength(); left > 0; ) {
        ByteString data = node.receive().getData();
        left -= data.size();
        Future<Void> written = response.write(Buffer.buffer(data.toByteArray()));
        await(previous);
        previous = written;
      }
      // Once a void method returns, Quarkus removes Content-Length, even from a head being encoded.
      await(response.end());
    } catch (StatusException | ExecutionException | TimeoutException _) {
      response.reset(HTTP2_INTERNAL_ERROR);
    }
  }

  private static void await(Future<Void> write) throws ExecutionException, TimeoutException {
    Uninterruptibles.getUninterruptibly(
        write.toCompletionStage().toCompletableFuture(), Transfer.STALL_SECONDS, SECONDS);
  }

  private static String header(HttpServerRequest request, String name) {
    return String.join(",", request.headers().getAll(name));
  }
}
