package dev.postern.api.node;

import static dev.postern.policy.InvalidInput.quote;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.Routes;
import dev.postern.api.workspace.Actor;
import dev.postern.api.workspace.ForOperators;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;

/** The operator's view of the nodes. */
@Path(Routes.OPERATOR + "/nodes")
@RunOnVirtualThread
public class NodeResource implements ForOperators {
  record Holdings(NodeView node, List<NodeView.Held> sandboxes) {}

  private final Nodes nodes;

  NodeResource(Nodes nodes) {
    this.nodes = nodes;
  }

  @GET
  @Described("List nodes, with the operator's key")
  public List<NodeView> list() {
    return nodes.views();
  }

  @POST
  @Path("{id}/drain")
  @Described("Give a node no new boxes, and list those that it still holds")
  public Holdings drain(String id) {
    return setDraining(id, true);
  }

  @POST
  @Path("{id}/undrain")
  @Described("Let a node take new boxes again")
  public Holdings undrain(String id) {
    return setDraining(id, false);
  }

  private Holdings setDraining(String id, boolean draining) {
    nodes.setDraining(named(id).id(), draining);
    Actor.operator("").did(draining ? "node.drain" : "node.undrain", id);
    return new Holdings(named(id), nodes.sandboxesOn(id));
  }

  private NodeView named(String id) {
    return nodes.views().stream()
        .filter(node -> node.id().equals(id))
        .findFirst()
        .orElseThrow(() -> ApiError.of(404, "NotFound", "there is no node " + quote(id)));
  }
}
