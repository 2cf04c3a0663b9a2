package dev.postern.api.file;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import dev.postern.api.http.Allowance;
import dev.postern.api.http.Described;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Routes;
import dev.postern.proto.FileFacts;
import dev.postern.proto.GuestFileGrpc;
import dev.postern.proto.SearchMatch;
import dev.postern.proto.SearchReply;
import dev.postern.proto.SearchRequest;
import io.grpc.Context;
import io.grpc.StatusException;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;

/** Finds a sandbox's files by name, and its lines by content. */
@Path(Routes.SANDBOXES + "/{name}")
@RunOnVirtualThread
public class SearchResource {
  private static final int MAX_GLOB_BYTES = 1_024;
  private static final int MAX_TEXT_BYTES = 4_096;

  /** {@code truncated} says that there may be more. */
  @RegisterForReflection
  public record Found<T>(List<T> matches, boolean truncated) {}

  /** A file or a folder. */
  @RegisterForReflection
  public record Entry(
      String path, @JsonProperty("is_dir") boolean isDir, long sizeBytes, Instant modifiedAt) {
    static Entry of(SearchMatch match) {
      FileFacts file = match.getFacts();
      return new Entry(match.getPath(), file.getIsDir(), file.getSize(), Timestamps.modified(file));
    }
  }

  /** Lines count from 1. */
  @RegisterForReflection
  public record Line(String path, long line, String text) {
    static Line of(SearchMatch match) {
      return new Line(match.getPath(), match.getLine(), match.getText());
    }
  }

  private interface Call {
    SearchReply make(GuestFileGrpc.GuestFileBlockingV2Stub node, SearchRequest request)
        throws StatusException;
  }

  private final FileCalls calls;
  private final Allowance allowance;

  SearchResource(FileCalls calls, Allowance allowance) {
    this.allowance = allowance;
    this.calls = calls;
  }

  @POST
  @Path("glob")
  @Described(
      value = "Find files by name",
      example =
          """
          {"pattern": "**/*.conf", "path": "/etc", "limit": 100}
          """)
  public Found<Entry> glob(String name, InputStream body, RoutingContext http) {
    Field request = JsonBody.read(body);
    request.allowOnly(List.of("pattern", "path", "limit"));
    var search =
        SearchRequest.newBuilder().setGlob(pattern(request.get("pattern"), MAX_GLOB_BYTES));
    SearchReply reply =
        search(name, request, search, http, GuestFileGrpc.GuestFileBlockingV2Stub::glob);
    return new Found<>(Lists.transform(reply.getMatchesList(), Entry::of), reply.getTruncated());
  }

  @POST
  @Path("grep")
  @Described(
      value = "Find lines that hold a text",
      example =
          """
          {"pattern": "localhost", "path": "/etc", "glob": "host*", "limit": 100}
          """)
  public Found<Line> grep(String name, InputStream body, RoutingContext http) {
    Field request = JsonBody.read(body);
    request.allowOnly(List.of("pattern", "path", "glob", "limit"));
    String text = pattern(request.get("pattern"), MAX_TEXT_BYTES);
    if (text.contains("\n")) {
      throw request.get("pattern").invalid("must be part of one line, with no line end");
    }
    var search =
        SearchRequest.newBuilder()
            .setText(text)
            .setGlob(request.get("glob").optional(glob -> glob.text(MAX_GLOB_BYTES)).orElse(""));
    SearchReply reply =
        search(name, request, search, http, GuestFileGrpc.GuestFileBlockingV2Stub::grep);
    return new Found<>(Lists.transform(reply.getMatchesList(), Line::of), reply.getTruncated());
  }

  private SearchReply search(
      String name, Field request, SearchRequest.Builder search, RoutingContext http, Call call) {
    request
        .get("limit")
        .optional(limit -> limit.integer(0, Integer.MAX_VALUE))
        .ifPresent(limit -> search.setLimit(limit.intValue()));
    var path =
        ByteString.copyFromUtf8(
            request
                .get("path")
                .optional(given -> given.text(FileCalls.MAX_PATH_BYTES))
                .filter(given -> !given.isEmpty())
                .orElse("."));
    FileCalls.Place place = calls.reach(name, path);

    // The search ends if its client hangs up.
    Context.CancellableContext context = Context.current().withCancellation();
    http.addEndHandler(_ -> context.cancel(null));
    Context outer = context.attach();
    try {
      SearchReply reply =
          call.make(
              place.node().withDeadlineAfter(Transfer.STALL_SECONDS, SECONDS),
              search.setTarget(place.target()).build());
      allowance.take(2L * reply.getSerializedSize());
      return reply;
    } catch (StatusException e) {
      throw Failure.READ.of(path, e);
    } finally {
      context.detachAndCancel(outer, null);
    }
  }

  private static String pattern(Field field, int maxBytes) {
    String pattern = field.text(maxBytes);
    if (pattern.isEmpty()) {
      throw field.invalid("must not be empty");
    }
    return pattern;
  }
}
