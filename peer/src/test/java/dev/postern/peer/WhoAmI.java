package dev.postern.peer;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.proto.ControlGrpc;
import dev.postern.proto.FetchReply;
import dev.postern.proto.FetchRequest;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.HeartbeatRequest;
import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import java.time.Duration;

/** A service for nodes alone, which answers with the caller's id. */
@GrpcService
public class WhoAmI extends ControlGrpc.ControlImplBase {
  static String ask(Channel channel) {
    return ControlGrpc.newBlockingStub(channel)
        .heartbeat(HeartbeatRequest.getDefaultInstance())
        .getStaleIds(0);
  }

  /** Is answered after that long. */
  static void dawdle(ControlGrpc.ControlBlockingStub stub, int millis) {
    var _ = stub.fetch(FetchRequest.newBuilder().addSandboxIds(Integer.toString(millis)).build());
  }

  @Override
  public void fetch(FetchRequest request, StreamObserver<FetchReply> caller) {
    Unary.reply(
        caller,
        () -> {
          Uninterruptibles.sleepUninterruptibly(
              Duration.ofMillis(Integer.parseInt(request.getSandboxIds(0))));
          return FetchReply.getDefaultInstance();
        });
  }

  @Override
  public void heartbeat(HeartbeatRequest request, StreamObserver<HeartbeatReply> caller) {
    Unary.reply(
        caller,
        () ->
            HeartbeatReply.newBuilder().addStaleIds(Callers.require(Peer.Node.class).id()).build());
  }
}
