package dev.postern.api.snapshot;

import dev.postern.api.http.Described;
import dev.postern.api.http.Routes;
import dev.postern.api.workspace.Caller;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.UUID;

/** The tags under a snapshot's name. */
@Path(Routes.SANDBOXES + "/snapshots-by-name")
@RunOnVirtualThread
public class TagResource {
  record SnapshotTag(String tag, UUID snapshotId) {}

  record SnapshotTags(String name, List<SnapshotTag> tags) {}

  private final Caller caller;
  private final SnapshotRows rows;

  TagResource(Caller caller, SnapshotRows rows) {
    this.caller = caller;
    this.rows = rows;
  }

  @GET
  @Path("{name:.+}")
  @Described("List a snapshot name's tags")
  public SnapshotTags get(String name) {
    List<Snapshot> named =
        TaggedName.parse(name)
            .filter(given -> given.tag().isEmpty())
            .map(given -> rows.named(caller.workspace(), given.name()))
            .filter(found -> !found.isEmpty())
            .orElseThrow(() -> SnapshotResource.notFound(name));
    return new SnapshotTags(
        named.getFirst().name,
        named.stream()
            .map(SnapshotView::of)
            .flatMap(view -> view.tags().stream().map(tag -> new SnapshotTag(tag, view.id())))
            .toList());
  }
}
