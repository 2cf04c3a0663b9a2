package dev.postern.api.sandbox;

import dev.postern.api.ApiConfig;
import dev.postern.api.http.Described;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.ListQuery;
import dev.postern.api.http.Query;
import dev.postern.api.http.Routes;
import dev.postern.api.snapshot.Snapshots;
import dev.postern.api.workspace.Actor;
import dev.postern.api.workspace.Caller;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jspecify.annotations.Nullable;

/** The caller's sandboxes. Wherever a route takes a name, it takes an id too. */
@Path(Routes.SANDBOXES + "/boxes")
@RunOnVirtualThread
public class BoxResource {
  private static final int MAX_BATCH = 1_000;

  /** Some clients read {@code items}, and others {@code sandboxes}. */
  record Listing(List<Box> items, List<Box> sandboxes, @Nullable String nextCursor, int offset) {}

  record Progress(Status status, @Nullable String statusMessage) {}

  record Skipped(String name, String reason) {}

  record Deleted(List<String> deleted, List<Skipped> skipped) {}

  private final Caller caller;
  private final Sandboxes sandboxes;
  private final Snapshots snapshots;
  private final Configs configs;
  private final Reconfiguration reconfiguration;
  private final Creation creation;
  private final Lifecycle lifecycle;
  private final Deletion deletion;
  private final String dataplaneBase;

  BoxResource(
      Caller caller,
      Sandboxes sandboxes,
      Snapshots snapshots,
      Configs configs,
      Reconfiguration reconfiguration,
      Creation creation,
      Lifecycle lifecycle,
      Deletion deletion,
      ApiConfig config) {
    this.caller = caller;
    this.sandboxes = sandboxes;
    this.snapshots = snapshots;
    this.configs = configs;
    this.reconfiguration = reconfiguration;
    this.creation = creation;
    this.lifecycle = lifecycle;
    this.deletion = deletion;
    this.dataplaneBase = config.publicUrl().toString().replaceAll("/+$", "") + Routes.SANDBOXES;
  }

  @POST
  @ResponseStatus(201)
  @Described(
      value = "Create a box",
      example =
          """
          {"name": "agent", "snapshot": "system/default", "wait_for_ready": true, "timeout": 30,
           "vcpus": 2, "mem_bytes": 8589934592, "fs_capacity_bytes": 17179869184, "persistent": true,
           "idle_ttl_seconds": 600, "delete_after_stop_seconds": 86400, "labels": {"team": "research"},
           "run_config": {"user": "root", "work_dir": "/tmp", "env_vars": {"CI": "1"}},
           "proxy_config": {"rules": [{"name": "openai", "match_hosts": ["api.openai.com"], "headers": [
             {"name": "Authorization", "type": "workspace_secret", "value": "Bearer {OPENAI_API_KEY}"}]}]}}
          """)
  public Box create(InputStream body) {
    Field fields = JsonBody.readLarge(body);
    var request = CreateRequest.read(fields, snapshots.forBox(caller.workspace(), fields));
    return view(new Configured(creation.create(caller, request), request.proxy().config()));
  }

  @GET
  @Described(value = "List boxes", query = Described.LIST)
  public Listing list(UriInfo uri) {
    ListQuery.Found found = sandboxes.find(caller, new Query(uri));
    List<Box> boxes =
        configs.listed(found.ids(), (sandbox, config) -> Box.of(sandbox, config, dataplaneBase));
    return new Listing(boxes, boxes, found.nextCursor(), found.nextOffset());
  }

  @GET
  @Path("{name}")
  @Described("Get a box, by name or id")
  public Box get(String name) {
    return view(configs.of(withRoomForConfig(name).id));
  }

  @PATCH
  @Path("{name}")
  @Described(
      value = "Change a box; it takes the fields of a create, but for the snapshot",
      example =
          """
          {"idle_ttl_seconds": 3600, "proxy_config": {"access_control": {"allow_list": ["pypi.org"]}}}
          """)
  public Box update(String name, InputStream body) {
    Field request = JsonBody.readLarge(body);
    Sandbox sandbox = withRoomForConfig(name);
    return view(reconfiguration.apply(sandbox, UpdateRequest.read(request, caller.key(), sandbox)));
  }

  @GET
  @Path("{name}/status")
  @Described("Get a box's status")
  public Progress status(String name) {
    Sandbox sandbox = named(name);
    return new Progress(sandbox.status, sandbox.statusMessage);
  }

  @POST
  @Path("{name}/start")
  @ResponseStatus(202)
  @Described("Start a stopped box")
  public Box start(String name) {
    Sandbox sandbox = withRoomForConfig(name);
    lifecycle.start(sandbox);
    return view(configs.of(sandbox.id));
  }

  @POST
  @Path("{name}/stop")
  @Described("Stop a box, and keep its files")
  public void stop(String name) {
    lifecycle.stop(named(name));
  }

  @DELETE
  @Path("{name}")
  @Described("Delete a box and its files")
  public void delete(String name) {
    deletion.delete(named(name).id, caller.actor());
  }

  @POST
  @Path("batch-delete")
  @Described(
      value = "Delete several boxes",
      example =
          """
          {"names": ["first", "second"]}
          """)
  public Deleted deleteAll(InputStream body) {
    Field field = JsonBody.read(body).get("names");
    if (!field.isPresent()) {
      throw field.invalid("is required");
    }
    var names = new LinkedHashSet<>(field.list(MAX_BATCH, name -> name.text().strip()));
    Actor actor = caller.actor();
    var ending = new ArrayList<Sandbox>();
    var skipped = new ArrayList<Skipped>();
    for (String name : List.copyOf(names)) {
      Optional<Sandbox> found = sandboxes.lookUp(caller.workspace(), name);
      found.flatMap(sandbox -> deletion.begin(sandbox.id, actor)).ifPresent(ending::add);
      if (found.isEmpty()) {
        names.remove(name);
        skipped.add(new Skipped(name, "not_found"));
      }
    }
    deletion.eraseAll(ending);
    return new Deleted(List.copyOf(names), skipped);
  }

  private Sandbox named(String name) {
    return sandboxes.get(caller.workspace(), name);
  }

  private Sandbox withRoomForConfig(String name) {
    Sandbox sandbox = named(name);
    caller.allowance().await(configs.memoryOf(sandbox.id));
    return sandbox;
  }

  private Box view(Configured box) {
    return Box.of(box.sandbox(), box.config(), dataplaneBase);
  }
}
