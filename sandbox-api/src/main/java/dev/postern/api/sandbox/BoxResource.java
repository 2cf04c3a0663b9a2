package dev.postern.api.sandbox;

import dev.postern.api.ApiConfig;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Page;
import dev.postern.api.http.Routes;
import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.api.workspace.Caller;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jspecify.annotations.Nullable;

/** The caller's sandboxes. Wherever a route takes a name, it takes an id too. */
@Path(Routes.SANDBOXES + "/boxes")
@RunOnVirtualThread
public class BoxResource {
  /** Some clients read {@code items}, and others {@code sandboxes}. */
  record Listing(List<Box> items, List<Box> sandboxes, @Nullable String nextCursor, int offset) {}

  record Progress(Status status, @Nullable String statusMessage) {}

  private final Caller caller;
  private final Sandboxes sandboxes;
  private final Configs configs;
  private final Reconfiguration reconfiguration;
  private final Creation creation;
  private final Deletion deletion;
  private final String dataplaneBase;

  BoxResource(
      Caller caller,
      Sandboxes sandboxes,
      Configs configs,
      Reconfiguration reconfiguration,
      Creation creation,
      Deletion deletion,
      ApiConfig config) {
    this.caller = caller;
    this.sandboxes = sandboxes;
    this.configs = configs;
    this.reconfiguration = reconfiguration;
    this.creation = creation;
    this.deletion = deletion;
    this.dataplaneBase = config.publicUrl().toString().replaceAll("/+$", "") + Routes.SANDBOXES;
  }

  @POST
  @ResponseStatus(201)
  public Box create(InputStream body) {
    CreateRequest request = CreateRequest.read(JsonBody.readLarge(body));
    return view(
        new Configured(creation.create(caller.workspace(), request), request.proxy().config()));
  }

  @GET
  public Listing list(UriInfo uri) {
    Page page = Page.of(uri.getQueryParameters());
    List<Sandbox> rest = sandboxes.from(caller.workspace(), page);
    Map<UUID, ProxyConfig> listed = configs.listed(page.items(rest));
    List<Box> boxes =
        page.items(rest).stream()
            .map(each -> Box.of(each, listed.get(each.id), dataplaneBase))
            .toList();
    var next = page.next(rest);
    return new Listing(boxes, boxes, next.map(Object::toString).orElse(null), next.orElse(0));
  }

  @GET
  @Path("{name}")
  public Box get(String name) {
    return view(configs.of(sandboxes.get(caller.workspace(), name).id));
  }

  @PATCH
  @Path("{name}")
  public Box update(String name, InputStream body) {
    Field request = JsonBody.readLarge(body);
    Sandbox sandbox = sandboxes.get(caller.workspace(), name);
    return view(
        UpdateRequest.read(request, sandbox)
            .map(submission -> reconfiguration.apply(sandbox, submission))
            .orElseGet(() -> configs.of(sandbox.id)));
  }

  @GET
  @Path("{name}/status")
  public Progress status(String name) {
    Sandbox sandbox = sandboxes.get(caller.workspace(), name);
    return new Progress(sandbox.status, sandbox.statusMessage);
  }

  @DELETE
  @Path("{name}")
  public void delete(String name) {
    deletion.delete(sandboxes.get(caller.workspace(), name).id);
  }

  private Box view(Configured box) {
    return Box.of(box.sandbox(), box.config(), dataplaneBase);
  }
}
