package dev.postern.node.snapshot;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.node.sandbox.SnapshotFiles;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Streaming;
import dev.postern.proto.BuildReply;
import dev.postern.proto.NodeSnapshotsGrpc;
import dev.postern.proto.SnapshotRef;
import dev.postern.proto.SnapshotSpec;
import dev.postern.proto.TarChunk;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** The calls about snapshots that the API and other nodes make to this one. */
@Singleton
public class SnapshotService implements NodeSnapshotsGrpc.AsyncService {
  private static final int WAIT_SECONDS = 3;

  private final Store store;
  private final Supply supply;
  private final Capture capture;
  private final Peers peers;

  SnapshotService(Store store, Supply supply, Capture capture, Peers peers) {
    this.store = store;
    this.supply = supply;
    this.capture = capture;
    this.peers = peers;
  }

  @Override
  public void build(SnapshotRef request, StreamObserver<BuildReply> caller) {
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        reply -> {
          Callers.require(Peer.Api.class);
          reply.send(build(idOf(request)));
        });
  }

  private BuildReply build(String id) throws IOException {
    SnapshotSpec spec = peers.describe(id);
    var result =
        store.obtain(
            id,
            files -> spec.hasImage() ? supply.fetch(id, spec, files) : capture.make(spec, files));
    try {
      return BuildReply.newBuilder()
          .setBuilt(Uninterruptibles.getUninterruptibly(result, WAIT_SECONDS, SECONDS))
          .build();
    } catch (ExecutionException _) {
      return BuildReply.newBuilder().setFailure(Store.explain(result.exceptionNow())).build();
    } catch (TimeoutException _) {
      return BuildReply.getDefaultInstance();
    }
  }

  @Override
  public void copy(SnapshotRef request, StreamObserver<TarChunk> caller) {
    Streaming.reply(
        caller,
        Thread.ofPlatform().daemon(),
        chunks -> {
          Peer.Node node = Callers.require(Peer.Node.class);
          peers.requireCopyPermit(idOf(request), node);
          SnapshotFiles files = store.files(idOf(request));
          if (!Files.exists(files.top())) {
            throw Status.NOT_FOUND.withDescription("that node has lost it").asRuntimeException();
          }
          try (Fd merged = files.open()) {
            Tar.pack(merged.path(), List.of())
                .writeTo(chunk -> chunks.send(TarChunk.newBuilder().setData(chunk).build()));
          }
        });
  }

  private static String idOf(SnapshotRef request) {
    try {
      return UUID.fromString(request.getId()).toString();
    } catch (IllegalArgumentException e) {
      throw Status.INVALID_ARGUMENT.withDescription("a snapshot id is a UUID").asRuntimeException();
    }
  }
}
