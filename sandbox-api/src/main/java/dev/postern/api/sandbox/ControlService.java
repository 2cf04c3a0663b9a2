package dev.postern.api.sandbox;

import dev.postern.api.ApiConfig;
import dev.postern.api.node.NodeAddress;
import dev.postern.api.node.Nodes;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Unary;
import dev.postern.proto.ControlGrpc;
import dev.postern.proto.FetchReply;
import dev.postern.proto.FetchRequest;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.HeartbeatRequest;
import dev.postern.proto.Room;
import dev.postern.proto.SandboxReport;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What nodes ask the API. Each learns only of the sandboxes placed on it. */
@GrpcService
public class ControlService extends ControlGrpc.ControlImplBase {
  private final Sandboxes sandboxes;
  private final Nodes nodes;
  private final Configs configs;
  private final String issuer;

  ControlService(Sandboxes sandboxes, Nodes nodes, Configs configs, ApiConfig config) {
    this.sandboxes = sandboxes;
    this.nodes = nodes;
    this.configs = configs;
    this.issuer = ApiConfig.originOf(config.publicUrl());
  }

  @Override
  public void fetch(FetchRequest request, StreamObserver<FetchReply> caller) {
    String node = Callers.require(Peer.Node.class).id();
    Unary.reply(caller, () -> specs(node, request.getSandboxIdsList()));
  }

  @Override
  public void heartbeat(HeartbeatRequest request, StreamObserver<HeartbeatReply> caller) {
    var node = new NodeAddress(Callers.require(Peer.Node.class).id(), request.getAddress());
    Unary.reply(caller, () -> reconcile(node, request.getRoom(), request.getSandboxesList()));
  }

  private FetchReply specs(String node, List<String> ids) {
    List<UUID> wanted = ids.stream().filter(Names::looksLikeId).map(UUID::fromString).toList();
    return FetchReply.newBuilder()
        .addAllSandboxes(
            configs.on(node, wanted).stream().map(each -> each.toSpec(issuer)).toList())
        .build();
  }

  private HeartbeatReply reconcile(NodeAddress node, Room room, List<SandboxReport> reports) {
    nodes.heardFrom(node, room);
    Map<String, SandboxReport> unmatched = new HashMap<>();
    reports.forEach(report -> unmatched.put(report.getId(), report));
    HeartbeatReply.Builder reply = HeartbeatReply.newBuilder();
    for (Sandboxes.Summary row : sandboxes.summariesOn(node.id())) {
      SandboxReport report = unmatched.remove(row.id().toString());
      if (report == null || report.getRevision() != row.revision()) {
        reply.addStaleIds(row.id().toString());
      }
      if (report != null && report.getRevision() > row.revision()) {
        sandboxes.overtake(report);
      } else if (report != null && Status.reportedBy(report).orElse(row.status()) != row.status()) {
        sandboxes.observe(report);
      }
    }
    return reply.addAllUnknownIds(unmatched.keySet()).build();
  }
}
