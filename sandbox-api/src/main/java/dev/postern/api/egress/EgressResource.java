package dev.postern.api.egress;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Query;
import dev.postern.api.http.Routes;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Configs;
import dev.postern.api.sandbox.Enforcement;
import dev.postern.api.sandbox.Lifecycle;
import dev.postern.api.sandbox.Revision;
import dev.postern.api.sandbox.Sandboxes;
import dev.postern.api.workspace.Caller;
import dev.postern.policy.Hosts;
import dev.postern.policy.InvalidInput;
import dev.postern.proto.EgressGrpc;
import dev.postern.proto.EgressPage;
import dev.postern.proto.EgressQuery;
import dev.postern.proto.ExplainRequest;
import dev.postern.proto.Explanation;
import dev.postern.proto.SuggestRequest;
import dev.postern.proto.Suggestion;
import io.grpc.StatusRuntimeException;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a sandbox went, and where it may go. Nothing here wakes it. */
@Path(Routes.SANDBOXES + "/boxes")
@RunOnVirtualThread
public class EgressResource {
  private static final int MAX_PAGE_SIZE = 1_000;

  record Events(List<EventView> events, @Nullable String nextCursor, long dropped) {}

  record Suggested(List<String> allowList, boolean truncated) {}

  record Explained(
      String decision,
      String reason,
      String message,
      @Nullable String rule,
      List<String> headers) {}

  private final Caller caller;
  private final Sandboxes sandboxes;
  private final Configs configs;
  private final NodeClient nodes;
  private final LiveStream live;

  EgressResource(
      Caller caller, Sandboxes sandboxes, Configs configs, NodeClient nodes, LiveStream live) {
    this.caller = caller;
    this.sandboxes = sandboxes;
    this.configs = configs;
    this.nodes = nodes;
    this.live = live;
  }

  @GET
  @Path("{name}/egress")
  @Produces({"application/json", "text/event-stream;qs=0.5"})
  @Described(
      value = "List a box's connections and requests; live, for Accept: text/event-stream",
      query = "decision host page_size cursor sort_order")
  public @Nullable Events list(String name, UriInfo uri, HttpServerRequest request) {
    Revision box = named(name);
    EgressQuery.Builder query = read(new Query(uri)).setSandboxId(box.sandbox().toString());
    if (request
        .headers()
        .getAll("Accept")
        .toString()
        .toLowerCase(Locale.ROOT)
        .contains("text/event-stream")) {
      if (query.getNewestFirst()) {
        throw Query.invalid("sort_order", "must be asc in a live stream");
      }
      Optional.ofNullable(request.getHeader("Last-Event-ID"))
          .map(EgressResource::cursor)
          .ifPresent(query::setCursor);
      live.serve(box.node(), query.build(), request);
      return null;
    }
    EgressPage page = ask(box, node -> node.list(query.build()));
    caller.allowance().take(2L * page.getSerializedSize());
    List<EventView> events = page.getEventsList().stream().map(EventView::of).toList();
    return new Events(
        events, page.getHasMore() ? Long.toString(events.getLast().id()) : null, page.getDropped());
  }

  @GET
  @Path("{name}/egress/suggestion")
  @Described("Get the smallest allow list that covers what a box has reached")
  public Suggested suggest(String name) {
    Revision box = named(name);
    var request = SuggestRequest.newBuilder().setSandboxId(box.sandbox().toString()).build();
    Suggestion suggestion = ask(box, node -> node.suggest(request));
    return new Suggested(List.copyOf(suggestion.getAllowListList()), suggestion.getTruncated());
  }

  @POST
  @Path("{name}/explain")
  @Described(
      value = "Say what would become of a request, without sending it",
      example =
          """
          {"url": "https://api.openai.com/v1/models", "method": "GET", "headers": {"Accept": "application/json"}}
          """)
  public Explained explain(String name, InputStream body) {
    Revision box = named(name);
    ExplainRequest.Builder request =
        Question.read(JsonBody.read(body)).setSandboxId(box.sandbox().toString());
    if (box.status() == dev.postern.api.sandbox.Status.STOPPED) {
      caller.allowance().await(configs.memoryOf(box.sandbox()));
      request.setRules(configs.rulesOf(box.sandbox()));
    }
    Explanation answer = ask(box, node -> node.explain(request.build()));
    return new Explained(
        EventView.decision(answer.getDenied()),
        answer.getReason(),
        answer.getMessage(),
        Strings.emptyToNull(answer.getRule()),
        List.copyOf(answer.getHeadersList()));
  }

  private static EgressQuery.Builder read(Query query) {
    var read = EgressQuery.newBuilder();
    query
        .choice("decision", List.of("allow", "deny"))
        .ifPresent(word -> read.setDenied(word.equals("deny")));
    query
        .choice("sort_order", List.of("asc", "desc"))
        .ifPresent(word -> read.setNewestFirst(word.equals("desc")));
    query.text("cursor").map(EgressResource::cursor).ifPresent(read::setCursor);
    read.setLimit(
        query.number(query.either("page_size", "limit"), 1, MAX_PAGE_SIZE).orElse(MAX_PAGE_SIZE));
    try {
      query.text("host").map(Hosts::parse).ifPresent(hosts -> read.setHosts(hosts.toString()));
    } catch (InvalidInput e) {
      throw Query.invalid("host", String.valueOf(e.getMessage()));
    }
    query.refuseOthers();
    return read;
  }

  private static long cursor(String text) {
    Long id = Longs.tryParse(text.strip());
    if (id == null || id < 0) {
      throw Query.invalid("cursor", "must be the id of an event, as must Last-Event-ID");
    }
    return id;
  }

  private Revision named(String name) {
    return sandboxes.get(caller.workspace(), name).current();
  }

  private <T> T ask(Revision box, Function<EgressGrpc.EgressBlockingStub, T> call) {
    try {
      return nodes.egress(box.node(), call);
    } catch (StatusRuntimeException e) {
      throw refusal(e);
    }
  }

  static ApiError refusal(StatusRuntimeException e) {
    String why = String.valueOf(e.getStatus().getDescription());
    return switch (e.getStatus().getCode()) {
      case INVALID_ARGUMENT -> ApiError.invalid(List.of("body"), why);
      case FAILED_PRECONDITION -> Lifecycle.notReady("");
      case RESOURCE_EXHAUSTED -> ApiError.of(429, "TooManyStreams", why);
      default -> Enforcement.outage(e);
    };
  }
}
