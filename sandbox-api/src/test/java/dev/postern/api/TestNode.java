package dev.postern.api;

import static dev.postern.proto.SandboxReport.State.STATE_DELETED;
import static dev.postern.proto.SandboxReport.State.STATE_FAILED;
import static dev.postern.proto.SandboxReport.State.STATE_RUNNING;
import static dev.postern.proto.SandboxReport.State.STATE_STOPPED;

import com.google.common.collect.Sets;
import dev.postern.peer.Identities;
import dev.postern.peer.LocalStack;
import dev.postern.peer.OwnCertificate;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerChannels;
import dev.postern.proto.ControlGrpc;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.FetchRequest;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.HeartbeatRequest;
import dev.postern.proto.NodeGrpc;
import dev.postern.proto.NodeSecretsGrpc;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.ResolveRequest;
import dev.postern.proto.Room;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import dev.postern.proto.SyncReply;
import dev.postern.proto.SyncRequest;
import io.grpc.Context;
import io.grpc.Server;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A node that fetches specs and resolves secrets as a real one does, and can be made to fail. */
public final class TestNode extends NodeGrpc.NodeImplBase implements AutoCloseable {
  /** A sandbox, as this node last applied it. */
  public record Held(SandboxSpec spec, ResolveReply values) {}

  public final String id = Identities.node(UUID.randomUUID().toString()).id();
  public final Map<String, Held> held = new ConcurrentHashMap<>();
  public final List<ExecRequest> commands = new CopyOnWriteArrayList<>();

  /** Runs after the secrets are resolved. If it throws, the spec is not applied. */
  public volatile Consumer<SandboxSpec> beforeApplying = _ -> {};

  public volatile BiConsumer<ExecRequest, StreamObserver<ExecEvent>> onExec = (_, _) -> {};

  public volatile Room room = Room.newBuilder().setMaxSandboxes(4_096).build();

  private final Map<String, SandboxReport> stopped = new ConcurrentHashMap<>();
  private final Path tls = LocalStack.identity(new Peer.Node(id));
  private final PeerChannels channels = new PeerChannels(new OwnCertificate(() -> tls));
  private Server server;
  private String address;

  public TestNode() throws IOException {
    start();
    heartbeat();
  }

  /** Listens, on a new port. */
  public void start() throws IOException {
    var credentials =
        TlsServerCredentials.newBuilder()
            .keyManager(tls.resolve("tls.crt").toFile(), tls.resolve("tls.key").toFile())
            .trustManager(tls.resolve("ca.crt").toFile())
            .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE);
    server =
        NettyServerBuilder.forAddress(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), credentials.build())
            .addService(this)
            .build()
            .start();
    address = "127.0.0.1:" + server.getPort();
  }

  public void stop() {
    server.shutdownNow();
  }

  /** Takes no more calls, and finishes those under way. */
  public void stopListening() {
    server.shutdown();
  }

  public ControlGrpc.ControlBlockingStub control() {
    return ControlGrpc.newBlockingStub(
        channels.to(new Peer.Api(), LocalStack.address("sandbox-api")));
  }

  /** Reports what it holds, and applies what it has missed. */
  public HeartbeatReply heartbeat() {
    var request = HeartbeatRequest.newBuilder().setAddress(address).setRoom(room);
    Sets.union(held.keySet(), stopped.keySet())
        .forEach(sandbox -> request.addSandboxes(report(sandbox)));
    HeartbeatReply reply = control().heartbeat(request.build());
    reply.getStaleIdsList().forEach(this::converge);
    return reply;
  }

  /** Stops a sandbox of its own accord. */
  public void halt(String sandbox, String reason) {
    rest(sandbox, held.get(sandbox).spec().getRevision(), reason);
  }

  private void rest(String sandbox, long revision, String reason) {
    held.remove(sandbox);
    stopped.put(
        sandbox,
        SandboxReport.newBuilder()
            .setId(sandbox)
            .setState(STATE_STOPPED)
            .setRevision(revision)
            .setMessage(reason)
            .build());
  }

  public List<SandboxSpec> fetch(String sandbox) {
    return control()
        .fetch(FetchRequest.newBuilder().addSandboxIds(sandbox).build())
        .getSandboxesList();
  }

  /** The value that this node would send for a workspace secret, or null. */
  public String secret(String sandbox, String key) {
    var value = held.get(sandbox).values().getWorkspaceSecretsMap().get(key);
    return value == null ? null : value.toStringUtf8();
  }

  @Override
  public void sync(SyncRequest request, StreamObserver<SyncReply> caller) {
    var reply = SyncReply.newBuilder();
    // Like a real node, it finishes a change whose caller has stopped waiting.
    Context.ROOT.run(
        () -> request.getRevisionsMap().keySet().forEach(id -> reply.addSandboxes(converge(id))));
    caller.onNext(reply.build());
    caller.onCompleted();
  }

  @Override
  public void exec(ExecRequest request, StreamObserver<ExecEvent> caller) {
    commands.add(request);
    onExec.accept(request, caller);
  }

  private synchronized SandboxReport.Builder converge(String sandbox) {
    for (SandboxSpec spec : fetch(sandbox)) {
      if (spec.getGoal() == SandboxSpec.Goal.GOAL_DELETED) {
        held.remove(sandbox);
        stopped.remove(sandbox);
        return report(sandbox).setState(STATE_DELETED).setRevision(spec.getRevision());
      }
      if (spec.getGoal() == SandboxSpec.Goal.GOAL_STOPPED) {
        rest(sandbox, spec.getRevision(), "");
      } else if (report(sandbox).getRevision() < spec.getRevision()) {
        try {
          ResolveReply values = resolve(spec.getRules().getBindingId());
          beforeApplying.accept(spec);
          held.put(sandbox, new Held(spec, values));
          stopped.remove(sandbox);
        } catch (RuntimeException e) {
          var report = report(sandbox).setMessage(e.getMessage());
          return held.containsKey(sandbox) ? report : report.setState(STATE_FAILED);
        }
      }
    }
    return report(sandbox);
  }

  private ResolveReply resolve(String binding) {
    return binding.isEmpty()
        ? ResolveReply.getDefaultInstance()
        : NodeSecretsGrpc.newBlockingStub(
                channels.to(new Peer.Secrets(), LocalStack.address("secrets-service")))
            .resolve(ResolveRequest.newBuilder().setBindingId(binding).build());
  }

  private SandboxReport.Builder report(String sandbox) {
    if (stopped.containsKey(sandbox)) {
      return stopped.get(sandbox).toBuilder();
    }
    Held running = held.get(sandbox);
    var report = SandboxReport.newBuilder().setId(sandbox).setState(STATE_STOPPED);
    return running == null
        ? report
        : report.setState(STATE_RUNNING).setRevision(running.spec().getRevision());
  }

  @Override
  public void close() {
    stop();
    channels.close();
  }
}
