package dev.postern.api.snapshot;

import static dev.postern.policy.InvalidInput.quote;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.ListQuery;
import dev.postern.api.http.Query;
import dev.postern.api.http.Routes;
import dev.postern.api.workspace.Caller;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jspecify.annotations.Nullable;

/** The caller's snapshots, and the system's. A reference is an id, a name, or {@code name:tag}. */
@Path(Routes.SANDBOXES + "/snapshots")
@RunOnVirtualThread
public class SnapshotResource {
  /** Some clients read {@code items}, and others {@code snapshots}. */
  record SnapshotListing(
      List<SnapshotView> items,
      List<SnapshotView> snapshots,
      @Nullable String nextCursor,
      int offset) {}

  private final Caller caller;
  private final SnapshotRows rows;
  private final Registries registries;
  private final Builds builds;

  SnapshotResource(Caller caller, SnapshotRows rows, Registries registries, Builds builds) {
    this.caller = caller;
    this.rows = rows;
    this.registries = registries;
    this.builds = builds;
  }

  @POST
  @ResponseStatus(201)
  @Described(
      value = "Make a snapshot of an image, in the background",
      example =
          """
          {"name": "team/tools", "tag": "latest", "docker_image": "registry.example.com/team/tools:1",
           "fs_capacity_bytes": 17179869184, "registry_id": "", "description": "Our tools", "labels": {"team": "research"}}
          """)
  public SnapshotView create(InputStream body) {
    Snapshot snapshot = SnapshotRequests.ofImage(caller, JsonBody.read(body), registries);
    rows.add(caller.workspace(), snapshot);
    builds.follow(snapshot.id, Duration.ZERO);
    return SnapshotView.of(snapshot);
  }

  @GET
  @Described(value = "List snapshots", query = Described.LIST)
  public SnapshotListing list(UriInfo uri) {
    ListQuery.Found found = rows.find(caller, new Query(uri));
    List<SnapshotView> items = rows.inOrder(found.ids()).stream().map(SnapshotView::of).toList();
    return new SnapshotListing(items, items, found.nextCursor(), found.nextOffset());
  }

  @GET
  @Path("{reference:.+}")
  @Described("Get a snapshot, by id, name or name:tag")
  public SnapshotView get(String reference) {
    return SnapshotView.of(find(reference));
  }

  @DELETE
  @Path("{reference:.+}")
  @Described("Delete a snapshot; boxes on it carry on")
  public void delete(String reference) {
    Snapshot snapshot = find(reference);
    if (snapshot.workspaceId == null) {
      throw ApiError.of(
          403, "Forbidden", "the snapshots under " + TaggedName.SYSTEM + " are read-only");
    }
    rows.markDeleted(snapshot.id);
  }

  private Snapshot find(String reference) {
    return rows.lookUp(caller.workspace(), reference).orElseThrow(() -> notFound(reference));
  }

  static ApiError notFound(String reference) {
    return ApiError.of(404, "NotFound", "there is no snapshot " + quote(reference));
  }
}
