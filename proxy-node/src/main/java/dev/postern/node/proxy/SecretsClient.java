package dev.postern.node.proxy;

import dev.postern.node.proxy.tls.Authority;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerCalls;
import dev.postern.proto.NodeSecretsGrpc;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.ResolveRequest;
import dev.postern.proto.SignIntermediateReply;
import dev.postern.proto.SignIntermediateRequest;
import jakarta.inject.Singleton;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The secrets service, as a node uses it. Its calls block. */
@Singleton
class SecretsClient implements Authority.Root, Resolved.Source {

  private final PeerCalls calls;
  private final String address;

  SecretsClient(PeerCalls calls, @ConfigProperty(name = "postern.secrets.address") String address) {
    this.calls = calls;
    this.address = address;
  }

  @Override
  public ResolveReply resolve(String bindingId) {
    var request = ResolveRequest.newBuilder().setBindingId(bindingId).build();
    return call(secrets -> secrets.resolve(request));
  }

  @Override
  public String sign(String requestPem) {
    var request = SignIntermediateRequest.newBuilder().setCsrPem(requestPem).build();
    SignIntermediateReply reply = call(secrets -> secrets.signIntermediate(request));
    return reply.getCertificatePem() + "\n" + reply.getRootPem();
  }

  private <T> T call(Function<NodeSecretsGrpc.NodeSecretsBlockingStub, T> call) {
    return calls.call(
        new Peer.Secrets(),
        address,
        PeerCalls.Kind.QUICK,
        channel -> call.apply(NodeSecretsGrpc.newBlockingStub(channel)));
  }
}
