package dev.postern.node.sync;

import static java.util.stream.Collectors.toMap;

import dev.postern.node.command.Commands;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Streaming;
import dev.postern.peer.Unary;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.NodeGrpc;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SteerReply;
import dev.postern.proto.SteerRequest;
import dev.postern.proto.SyncReply;
import dev.postern.proto.SyncRequest;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The calls that the API makes to a node. */
final class NodeService extends NodeGrpc.NodeImplBase {
  private final Reconciler reconciler;
  private final Commands commands;

  NodeService(Reconciler reconciler, Commands commands) {
    this.reconciler = reconciler;
    this.commands = commands;
  }

  @Override
  public void sync(SyncRequest request, StreamObserver<SyncReply> caller) {
    Unary.reply(
        caller,
        () -> {
          Callers.require(Peer.Api.class);
          Map<UUID, Long> revisions = parse(request.getRevisionsMap());
          List<SandboxReport> reports =
              switch (request.getOccasionCase()) {
                case OCCASION_NOT_SET -> reconciler.sync(revisions);
                case NEW_SECRETS ->
                    reconciler.syncSecrets(
                        parse(request.getNewSecrets().getPreviousMap()), revisions);
                case SPEC -> List.of(reconciler.sync(request.getSpec()));
                case FOR_USE -> {
                  revisions.keySet().forEach(reconciler::touch);
                  yield reconciler.sync(revisions);
                }
              };
          return SyncReply.newBuilder().addAllSandboxes(reports).build();
        });
  }

  @Override
  public void exec(ExecRequest request, StreamObserver<ExecEvent> caller) {
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        events -> commands.follow(running(request.getSandboxId()), request, events));
  }

  @Override
  public void steer(SteerRequest request, StreamObserver<SteerReply> caller) {
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        reply -> {
          commands.steer(running(request.getSandboxId()), request);
          reply.send(SteerReply.getDefaultInstance());
        });
  }

  /** The sandbox that the API's current call is about. */
  Sandbox running(String id) {
    Callers.require(Peer.Api.class);
    return reconciler.running(parse(id));
  }

  private static Map<UUID, Long> parse(Map<String, Long> revisions) {
    return revisions.entrySet().stream()
        .collect(toMap(each -> parse(each.getKey()), Map.Entry::getValue));
  }

  private static UUID parse(String id) {
    try {
      return UUID.fromString(id);
    } catch (IllegalArgumentException e) {
      throw Status.INVALID_ARGUMENT.withDescription("a sandbox id is a UUID").asRuntimeException();
    }
  }
}
