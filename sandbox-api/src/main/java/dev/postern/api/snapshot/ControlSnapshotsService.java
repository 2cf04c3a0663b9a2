package dev.postern.api.snapshot;

import dev.postern.api.http.ApiError;
import dev.postern.api.sandbox.Names;
import dev.postern.api.secret.SecretsClient;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Unary;
import dev.postern.proto.ControlSnapshotsGrpc;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.PermitCopyReply;
import dev.postern.proto.PermitCopyRequest;
import dev.postern.proto.SnapshotIds;
import dev.postern.proto.SnapshotRef;
import dev.postern.proto.SnapshotSpec;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** What nodes ask the API about snapshots. */
@GrpcService
public class ControlSnapshotsService extends ControlSnapshotsGrpc.ControlSnapshotsImplBase {
  private final SnapshotRows rows;
  private final SecretsClient secrets;

  ControlSnapshotsService(SnapshotRows rows, SecretsClient secrets) {
    this.rows = rows;
    this.secrets = secrets;
  }

  @Override
  public void describe(SnapshotRef request, StreamObserver<SnapshotSpec> caller) {
    String node = Callers.require(Peer.Node.class).id();
    Unary.reply(caller, () -> neededBy(node, request.getId()).toSpec());
  }

  @Override
  public void borrowLogin(SnapshotRef request, StreamObserver<LoginTicket> caller) {
    String node = Callers.require(Peer.Node.class).id();
    Unary.reply(
        caller,
        () -> {
          UUID registry =
              Optional.ofNullable(neededBy(node, request.getId()).registryId)
                  .orElseThrow(Status.NOT_FOUND::asRuntimeException);
          try {
            return secrets.lendLogin(registry, node);
          } catch (ApiError e) {
            throw Status.FAILED_PRECONDITION.withDescription(e.getMessage()).asRuntimeException();
          }
        });
  }

  @Override
  public void permitCopy(PermitCopyRequest request, StreamObserver<PermitCopyReply> caller) {
    Callers.require(Peer.Node.class);
    Unary.reply(
        caller,
        () -> {
          neededBy(request.getNodeId(), request.getSnapshotId());
          return PermitCopyReply.getDefaultInstance();
        });
  }

  @Override
  public void unused(SnapshotIds request, StreamObserver<SnapshotIds> caller) {
    Callers.require(Peer.Node.class);
    List<UUID> ids =
        request.getIdsList().stream().filter(Names::looksLikeId).map(UUID::fromString).toList();
    Unary.reply(
        caller,
        () ->
            SnapshotIds.newBuilder()
                .addAllIds(rows.unused(ids).stream().map(UUID::toString).toList())
                .build());
  }

  private Snapshot neededBy(String node, String id) {
    return Optional.of(id)
        .filter(Names::looksLikeId)
        .flatMap(valid -> rows.neededBy(node, UUID.fromString(valid)))
        .orElseThrow(
            Status.NOT_FOUND.withDescription("that node has no use for such a snapshot")
                ::asRuntimeException);
  }
}
