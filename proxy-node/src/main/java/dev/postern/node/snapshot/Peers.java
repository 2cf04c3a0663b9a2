package dev.postern.node.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.peer.Peer;
import dev.postern.peer.PeerCalls;
import dev.postern.peer.PeerChannels;
import dev.postern.policy.Secret;
import dev.postern.proto.ControlSnapshotsGrpc;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.NodeSecretsGrpc;
import dev.postern.proto.NodeSnapshotsGrpc;
import dev.postern.proto.PermitCopyRequest;
import dev.postern.proto.RegistryLogin;
import dev.postern.proto.SnapshotIds;
import dev.postern.proto.SnapshotRef;
import dev.postern.proto.SnapshotSpec;
import dev.postern.proto.TarChunk;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** What this node asks the other services about snapshots. Its calls block. */
@Singleton
class Peers {
  private final PeerCalls calls;
  private final PeerChannels channels;
  private final String apiAddress;
  private final String secretsAddress;

  Peers(
      PeerCalls calls,
      PeerChannels channels,
      @ConfigProperty(name = "postern.api.address") String apiAddress,
      @ConfigProperty(name = "postern.secrets.address") String secretsAddress) {
    this.calls = calls;
    this.channels = channels;
    this.apiAddress = apiAddress;
    this.secretsAddress = secretsAddress;
  }

  SnapshotSpec describe(String id) {
    return ask(api -> api.describe(ref(id)));
  }

  /** The {@code Authorization} value for a snapshot's image, if it has a registry. */
  Optional<Secret> login(String id, SnapshotSpec.Image image) throws IOException {
    if (!image.getNeedsLogin()) {
      return Optional.empty();
    }
    LoginTicket ticket = ask(api -> api.borrowLogin(ref(id)));
    RegistryLogin login =
        calls.call(
            new Peer.Secrets(),
            secretsAddress,
            PeerCalls.Kind.QUICK,
            channel -> NodeSecretsGrpc.newBlockingStub(channel).redeemLogin(ticket));
    if (!login.getHost().equals(image.getRegistry())) {
      throw new IOException("the registry's password is not for " + image.getRegistry());
    }
    byte[] pair = (login.getUsername() + ":" + login.getPassword()).getBytes(UTF_8);
    return Optional.of(Secret.of("Basic " + Base64.getEncoder().encodeToString(pair)));
  }

  /** Throws unless that node may have the snapshot. */
  void requireCopyPermit(String id, Peer.Node node) {
    ask(api ->
        api.permitCopy(
            PermitCopyRequest.newBuilder().setSnapshotId(id).setNodeId(node.id()).build()));
  }

  List<String> unused(Collection<String> ids) {
    return ask(api -> api.unused(SnapshotIds.newBuilder().addAllIds(ids).build())).getIdsList();
  }

  /** A snapshot's files, from the node that made it. */
  Tar.Source copy(String id, SnapshotSpec.Maker maker) {
    return sink -> {
      var channel = channels.to(new Peer.Node(maker.getNodeId()), maker.getAddress());
      var call = NodeSnapshotsGrpc.newBlockingV2Stub(channel).copy(ref(id));
      try {
        for (TarChunk chunk = call.read(); chunk != null; chunk = call.read()) {
          sink.accept(chunk.getData());
        }
      } catch (io.grpc.StatusException | InterruptedException e) {
        throw new IOException("copying it from the node that made it failed: " + e.getMessage(), e);
      } finally {
        call.cancel("the copy has ended", null);
      }
    };
  }

  private static SnapshotRef ref(String id) {
    return SnapshotRef.newBuilder().setId(id).build();
  }

  private <T> T ask(Function<ControlSnapshotsGrpc.ControlSnapshotsBlockingStub, T> call) {
    return calls.call(
        new Peer.Api(),
        apiAddress,
        PeerCalls.Kind.QUICK,
        channel -> call.apply(ControlSnapshotsGrpc.newBlockingStub(channel)));
  }
}
