package dev.postern.node.sync;

import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Unary;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.NodeGrpc;
import dev.postern.proto.SyncReply;
import dev.postern.proto.SyncRequest;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.HashMap;
import java.util.UUID;

/** The calls that the API makes to a node. */
final class NodeService extends NodeGrpc.NodeImplBase {
  private final Reconciler reconciler;

  NodeService(Reconciler reconciler) {
    this.reconciler = reconciler;
  }

  @Override
  public void sync(SyncRequest request, StreamObserver<SyncReply> caller) {
    Unary.reply(
        caller,
        () -> {
          Callers.require(Peer.Api.class);
          var revisions = new HashMap<UUID, Long>();
          request.getRevisionsMap().forEach((id, revision) -> revisions.put(parse(id), revision));
          return SyncReply.newBuilder().addAllSandboxes(reconciler.sync(revisions)).build();
        });
  }

  @Override
  public void exec(ExecRequest request, StreamObserver<ExecEvent> caller) {
    try {
      Callers.require(Peer.Api.class);
      UUID id = parse(request.getSandboxId());
      new ExecCall((ServerCallStreamObserver<ExecEvent>) caller)
          .start(() -> reconciler.running(id), request);
    } catch (StatusRuntimeException refusal) {
      caller.onError(refusal);
    }
  }

  private static UUID parse(String id) {
    try {
      return UUID.fromString(id);
    } catch (IllegalArgumentException e) {
      throw Status.INVALID_ARGUMENT.withDescription("a sandbox id is a UUID").asRuntimeException();
    }
  }
}
