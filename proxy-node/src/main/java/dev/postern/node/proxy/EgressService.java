package dev.postern.node.proxy;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.egress.History;
import dev.postern.node.proxy.http.Rehearsal;
import dev.postern.node.sandbox.Sandboxes;
import dev.postern.peer.Callers;
import dev.postern.peer.Drain;
import dev.postern.peer.Peer;
import dev.postern.peer.Streaming;
import dev.postern.peer.Unary;
import dev.postern.policy.Policy;
import dev.postern.proto.EgressGrpc;
import dev.postern.proto.EgressPage;
import dev.postern.proto.EgressQuery;
import dev.postern.proto.ExplainRequest;
import dev.postern.proto.Explanation;
import dev.postern.proto.SuggestRequest;
import dev.postern.proto.Suggestion;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.UUID;

/** What the API may ask about a sandbox's traffic. */
@Singleton
public class EgressService implements EgressGrpc.AsyncService {
  private static final int MAX_FOLLOWERS = 16;

  private final NettyProxy proxy;
  private final SecretsClient secrets;
  private final Sandboxes sandboxes;
  private final Drain drain;
  private final Multiset<UUID> followers = ConcurrentHashMultiset.create();

  EgressService(NettyProxy proxy, SecretsClient secrets, Sandboxes sandboxes, Drain drain) {
    this.drain = drain;
    this.proxy = proxy;
    this.secrets = secrets;
    this.sandboxes = sandboxes;
  }

  @Override
  public void list(EgressQuery query, StreamObserver<EgressPage> caller) {
    Streaming.reply(
        caller, Thread.ofVirtual(), page -> page.send(history(query.getSandboxId()).list(query)));
  }

  @Override
  public void follow(EgressQuery query, StreamObserver<EgressPage> caller) {
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        pages -> {
          UUID id = sandbox(query.getSandboxId());
          try {
            if (followers.add(id, 1) >= MAX_FOLLOWERS) {
              throw Status.RESOURCE_EXHAUSTED
                  .withDescription("a sandbox's log has at most " + MAX_FOLLOWERS + " live streams")
                  .asRuntimeException();
            }
            history(query.getSandboxId())
                .follow(
                    query,
                    page -> {
                      if (drain.hasBegun()) {
                        throw Status.UNAVAILABLE
                            .withDescription("the node is ending")
                            .asRuntimeException();
                      }
                      pages.send(page);
                    });
          } finally {
            followers.remove(id);
          }
        });
  }

  @Override
  public void suggest(SuggestRequest request, StreamObserver<Suggestion> caller) {
    Streaming.reply(
        caller, Thread.ofVirtual(), reply -> reply.send(history(request.getSandboxId()).suggest()));
  }

  @Override
  public void explain(ExplainRequest request, StreamObserver<Explanation> caller) {
    Unary.reply(
        caller,
        () -> {
          Optional<SandboxGate> gate = proxy.gateOf(sandbox(request.getSandboxId()));
          if (gate.isEmpty() && !request.hasRules()) {
            throw Status.FAILED_PRECONDITION.asRuntimeException();
          }
          Policy<Credential> policy =
              gate.map(SandboxGate::policy)
                  .orElseGet(() -> Resolved.of(request.getRules(), secrets).policy());
          return new Rehearsal(policy, proxy.guard()).of(request);
        });
  }

  private History history(String id) {
    proxy.gateOf(sandbox(id)).ifPresent(gate -> gate.journal().settle());
    return new History(sandboxes.folderOf(sandbox(id)));
  }

  private static UUID sandbox(String id) {
    Callers.require(Peer.Api.class);
    return UUID.fromString(id);
  }
}
