package dev.postern.api.snapshot;

import dev.postern.api.http.Described;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Routes;
import dev.postern.api.sandbox.Sandboxes;
import dev.postern.api.workspace.Caller;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.time.Duration;
import org.jboss.resteasy.reactive.ResponseStatus;

/** Makes a snapshot of a sandbox's files, whether it runs or not. */
@Path(Routes.SANDBOXES + "/boxes/{name}/snapshot")
@RunOnVirtualThread
public class CaptureResource {
  /** Enough for a small one, whose client then need not poll; and far under the 10 s it waits. */
  private static final Duration WAIT = Duration.ofSeconds(3);

  private final Caller caller;
  private final Sandboxes sandboxes;
  private final SnapshotRows rows;
  private final Builds builds;

  CaptureResource(Caller caller, Sandboxes sandboxes, SnapshotRows rows, Builds builds) {
    this.caller = caller;
    this.sandboxes = sandboxes;
    this.rows = rows;
    this.builds = builds;
  }

  @POST
  @ResponseStatus(201)
  @Described(
      value = "Make a snapshot of a box's files",
      example =
          """
          {"name": "team/prepared", "tag": "v1", "description": "With its dependencies", "labels": {"team": "research"}}
          """)
  public SnapshotView capture(String name, InputStream body) {
    Field request = JsonBody.read(body);
    Snapshot snapshot =
        SnapshotRequests.ofSandbox(
            caller, request, sandboxes.get(caller.workspace(), name).asSource());
    rows.add(caller.workspace(), snapshot);
    builds.follow(snapshot.id, WAIT);
    return SnapshotView.of(
        rows.byId(snapshot.id)
            .filter(row -> row.status != Snapshot.State.DELETED)
            .orElse(snapshot));
  }
}
