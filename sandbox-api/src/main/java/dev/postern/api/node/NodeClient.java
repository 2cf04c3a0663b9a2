package dev.postern.api.node;

import static java.util.stream.Collectors.toMap;

import dev.postern.peer.PeerCalls;
import dev.postern.peer.PeerCalls.Kind;
import dev.postern.peer.PeerChannels;
import dev.postern.proto.EgressGrpc;
import dev.postern.proto.EgressPage;
import dev.postern.proto.EgressQuery;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.GuestFileGrpc;
import dev.postern.proto.NodeGrpc;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import dev.postern.proto.SteerRequest;
import dev.postern.proto.SyncReply;
import dev.postern.proto.SyncRequest;
import io.grpc.Deadline;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The API's calls to nodes. Each throws {@link io.grpc.StatusRuntimeException} if it fails. */
@Singleton
public class NodeClient {
  private final PeerCalls calls;
  private final PeerChannels channels;

  NodeClient(PeerCalls calls, PeerChannels channels) {
    this.calls = calls;
    this.channels = channels;
  }

  /** Has the node apply these revisions, and returns what each sandbox then is. */
  public Map<UUID, SandboxReport> sync(
      NodeAddress node, Map<UUID, Long> revisions, Occasion occasion, Duration wait) {
    SyncRequest.Builder request = SyncRequest.newBuilder();
    switch (occasion) {
      case Occasion.Change _ -> {}
      case Occasion.Use _ -> request.setForUse(true);
      case Occasion.NewSecrets(var previous) ->
          revisions
              .keySet()
              .forEach(id ->
                  request
                      .getNewSecretsBuilder()
                      .putPrevious(id.toString(), previous.getOrDefault(id, 0L)));
      case Occasion.NewSpec(SandboxSpec spec) -> request.setSpec(spec);
    }
    revisions.forEach((id, revision) -> request.putRevisions(id.toString(), revision));
    Deadline deadline = Deadline.after(wait.toMillis(), TimeUnit.MILLISECONDS);
    SyncReply reply =
        calls.call(
            node.peer(),
            node.address(),
            Kind.SLOW,
            channel ->
                NodeGrpc.newBlockingStub(channel).withDeadline(deadline).sync(request.build()));
    return reply.getSandboxesList().stream()
        .collect(toMap(report -> UUID.fromString(report.getId()), report -> report));
  }

  /**
   * Follows a command until the current gRPC context is cancelled. It is never retried, and is
   * outside the breaker, where one long command as the trial call would hold up all the others.
   */
  public Iterator<ExecEvent> exec(NodeAddress node, ExecRequest request) {
    return stub(node).exec(request);
  }

  /** Never retried either: input must not arrive twice. */
  public void steer(NodeAddress node, SteerRequest request) {
    var _ = stub(node).steer(request);
  }

  /** Never retried either: a body can be read only once. */
  public GuestFileGrpc.GuestFileBlockingV2Stub files(NodeAddress node) {
    return GuestFileGrpc.newBlockingV2Stub(channels.to(node.peer(), node.address()));
  }

  public <T> T egress(NodeAddress node, Function<EgressGrpc.EgressBlockingStub, T> call) {
    return calls.call(
        node.peer(),
        node.address(),
        Kind.QUICK,
        channel -> call.apply(EgressGrpc.newBlockingStub(channel)));
  }

  /** Goes on until the current gRPC context is cancelled. */
  public Iterator<EgressPage> followEgress(NodeAddress node, EgressQuery query) {
    return EgressGrpc.newBlockingStub(channels.to(node.peer(), node.address())).follow(query);
  }

  private NodeGrpc.NodeBlockingStub stub(NodeAddress node) {
    return NodeGrpc.newBlockingStub(channels.to(node.peer(), node.address()));
  }
}
