package dev.postern.peer;

import dev.postern.proto.ControlGrpc;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.HeartbeatRequest;
import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;

/** A service for nodes alone, which answers with the caller's id. */
@GrpcService
public class WhoAmI extends ControlGrpc.ControlImplBase {
  static String ask(Channel channel) {
    return ControlGrpc.newBlockingStub(channel)
        .heartbeat(HeartbeatRequest.getDefaultInstance())
        .getStaleIds(0);
  }

  @Override
  public void heartbeat(HeartbeatRequest request, StreamObserver<HeartbeatReply> caller) {
    Unary.reply(
        caller,
        () ->
            HeartbeatReply.newBuilder().addStaleIds(Callers.require(Peer.Node.class).id()).build());
  }
}
