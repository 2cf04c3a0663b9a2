package dev.postern.secrets;

import com.google.protobuf.ByteString;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Unary;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.NodeSecretsGrpc;
import dev.postern.proto.RegistryLogin;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.ResolveRequest;
import dev.postern.proto.SignIntermediateReply;
import dev.postern.proto.SignIntermediateRequest;
import dev.postern.secrets.binding.BindingId;
import dev.postern.secrets.binding.Bindings;
import dev.postern.secrets.ca.ProxyCa;
import dev.postern.secrets.registry.Logins;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;

/** What nodes may ask. This is the only place where a value leaves the service. */
@GrpcService
public class NodeSecretsService extends NodeSecretsGrpc.NodeSecretsImplBase {
  private final Bindings bindings;
  private final ProxyCa ca;
  private final Logins logins;

  NodeSecretsService(Bindings bindings, ProxyCa ca, Logins logins) {
    this.bindings = bindings;
    this.ca = ca;
    this.logins = logins;
  }

  @Override
  public void resolve(ResolveRequest request, StreamObserver<ResolveReply> caller) {
    Peer.Node node = Callers.require(Peer.Node.class);
    BindingId id = Arguments.parse("binding_id", request.getBindingId(), BindingId::parse);
    Unary.reply(caller, () -> reveal(bindings.resolve(id, node)));
  }

  @Override
  public void signIntermediate(
      SignIntermediateRequest request, StreamObserver<SignIntermediateReply> caller) {
    Peer.Node node = Callers.require(Peer.Node.class);
    Unary.reply(caller, () -> ca.signIntermediate(node, request.getCsrPem()));
  }

  @Override
  public void redeemLogin(LoginTicket ticket, StreamObserver<RegistryLogin> caller) {
    Peer.Node node = Callers.require(Peer.Node.class);
    Unary.reply(
        caller, () -> logins.redeem(Arguments.registry(ticket.getRegistryId()), ticket, node));
  }

  private static ResolveReply reveal(Bindings.Values values) {
    var reply =
        ResolveReply.newBuilder().setScope(values.scope()).putAllWithheld(values.withheld());
    values
        .workspaceSecrets()
        .forEach(
            (key, value) -> reply.putWorkspaceSecrets(key, ByteString.copyFrom(value.reveal())));
    values
        .opaqueValues()
        .forEach(
            (handle, value) -> reply.putOpaqueValues(handle, ByteString.copyFrom(value.reveal())));
    values
        .signingKey()
        .ifPresent(key ->
            reply
                .setSigningKeyId(key.id())
                .setSigningKey(ByteString.copyFrom(key.privateKey().reveal())));
    return reply.build();
  }
}
