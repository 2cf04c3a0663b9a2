package dev.postern.node.sync;

import dev.postern.peer.Peer;
import dev.postern.peer.PeerCalls;
import dev.postern.proto.ControlGrpc;
import dev.postern.proto.FetchRequest;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.HeartbeatRequest;
import dev.postern.proto.Room;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The API's Control service, over gRPC. */
@Singleton
class ControlClient implements Specs {
  private final PeerCalls calls;
  private final String apiAddress;
  private final String ownAddress;

  ControlClient(
      PeerCalls calls,
      @ConfigProperty(name = "postern.api.address") String apiAddress,
      @ConfigProperty(name = "postern.node.address") String ownAddress) {
    this.calls = calls;
    this.apiAddress = apiAddress;
    this.ownAddress = ownAddress;
  }

  @Override
  public Optional<SandboxSpec> fetch(UUID id) {
    var request = FetchRequest.newBuilder().addSandboxIds(id.toString()).build();
    return call(api -> api.fetch(request)).getSandboxesList().stream().findFirst();
  }

  HeartbeatReply heartbeat(Room room, List<SandboxReport> sandboxes) {
    var request =
        HeartbeatRequest.newBuilder()
            .setAddress(ownAddress)
            .setRoom(room)
            .addAllSandboxes(sandboxes)
            .build();
    return call(api -> api.heartbeat(request));
  }

  private <T> T call(Function<ControlGrpc.ControlBlockingStub, T> call) {
    return calls.call(
        new Peer.Api(),
        apiAddress,
        PeerCalls.Kind.QUICK,
        channel -> call.apply(ControlGrpc.newBlockingStub(channel)));
  }
}
