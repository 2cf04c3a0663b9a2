package dev.postern.node.sync;

import static dev.postern.node.sandbox.Outcome.bash;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.postern.node.Proxy;
import dev.postern.node.sandbox.EchoProxy;
import dev.postern.peer.Identities;
import dev.postern.peer.OwnCertificate;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerChannels;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.NodeGrpc;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SyncRequest;
import io.grpc.Context;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import org.eclipse.microprofile.health.HealthCheckResponse.Status;
import org.eclipse.microprofile.health.Readiness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The node as the API sees it: over gRPC, with mutual TLS. */
@QuarkusTest
@QuarkusTestResource(FakeApi.class)
@Timeout(60)
class NodeServiceTest {
  @Inject NodeServer server;
  @Inject @Readiness Heartbeat heartbeat;

  private final List<PeerChannels> opened = new ArrayList<>();
  private final String id = UUID.randomUUID().toString();
  private final SyncRequest sync = SyncRequest.newBuilder().putRevisions(id, 1).build();
  private NodeGrpc.NodeBlockingStub node;

  @Singleton
  static class Beans {
    @Produces
    @Alternative
    @Priority(1)
    Proxy proxy() {
      return new EchoProxy(List.of());
    }
  }

  @BeforeEach
  void startSandbox() throws IOException {
    node = dialAs(new Peer.Api());
    assertThat(node.sync(sync).getSandboxes(0).getState())
        .isEqualTo(SandboxReport.State.STATE_RUNNING);
  }

  @AfterEach
  void hangUp() {
    opened.forEach(PeerChannels::close);
  }

  @Test
  void theNodeIsReadyOnceAHeartbeatIsAccepted() throws Exception {
    assertThat(heartbeat.call().getStatus()).isEqualTo(Status.DOWN);
    Files.createFile(FakeApi.UP);
    while (heartbeat.call().getStatus() != Status.UP) {
      Thread.sleep(20);
    }
  }

  @Test
  void onlyTheApiMayCall() throws IOException {
    var stranger = dialAs(Identities.node("other"));

    assertThatThrownBy(() -> stranger.sync(sync)).hasMessageStartingWith("PERMISSION_DENIED");
    assertThatThrownBy(() -> stranger.exec(bash("true").setSandboxId(id).build()).next())
        .hasMessageStartingWith("PERMISSION_DENIED");
  }

  @Test
  void refusalsHaveTheirOwnStatus() {
    var elsewhere = bash("true").setSandboxId(UUID.randomUUID().toString()).build();

    assertThatThrownBy(() -> node.exec(elsewhere).next())
        .hasMessageStartingWith("FAILED_PRECONDITION");
    assertThatThrownBy(() -> exec(bash("true").setUser("ghost")).next())
        .hasMessage("INVALID_ARGUMENT: the sandbox has no user 'ghost'");
    assertThatThrownBy(() -> node.sync(SyncRequest.newBuilder().putRevisions("../x", 1).build()))
        .hasMessageStartingWith("INVALID_ARGUMENT");
  }

  @Test
  void aSandboxWhoseInitEndsAbortsItsCommandAndIsStartedAgainByTheNextSync() {
    assertThatThrownBy(() -> run("touch /kept; kill 1; sleep 600"))
        .hasMessageStartingWith("ABORTED");

    var _ = node.sync(sync);
    assertThat(run("test -e /kept")).isZero();
  }

  @Test
  void anIdleSandboxIsStoppedButNotWhileACommandRuns() throws InterruptedException {
    var brief = SyncRequest.newBuilder().putRevisions(FakeApi.IDLES_IN_TWO_SECONDS, 1).build();
    var _ = node.sync(brief);
    var sleep = bash("sleep 3").setSandboxId(FakeApi.IDLES_IN_TWO_SECONDS).build();
    assertThat(ImmutableList.copyOf(node.exec(sleep)).getLast().getExit().getCode()).isZero();

    while (node.sync(brief).getSandboxes(0).getState() == SandboxReport.State.STATE_RUNNING) {
      Thread.sleep(50);
    }

    assertThat(node.sync(brief).getSandboxes(0).getMessage()).isEqualTo("it was idle for 2 s");
  }

  @Test
  void outputWaitsForTheCallerAndThenArrivesWhole() {
    Iterator<ExecEvent> events = exec(bash("head -c 200M /dev/zero; touch /done"));
    long bytes = events.next().getStdout().size();

    assertThat(run("sleep 2; test -e /done")).isOne();
    while (events.hasNext()) {
      bytes += events.next().getStdout().size();
    }
    assertThat(bytes).isEqualTo(200 << 20);
  }

  @Test
  void cancellingTheCallKillsTheCommand() {
    try (var call = Context.current().withCancellation()) {
      call.run(() -> exec(bash("sleep 600 & wait")).next());
    }

    assertThat(run("while pgrep -x sleep; do :; done")).isZero();
  }

  @Test
  void losingTheCallerKillsACommandThatWaitsForIt() throws IOException {
    exec(bash("yes")).next();
    hangUp();
    node = dialAs(new Peer.Api());

    assertThat(run("while pgrep -x yes; do :; done")).isZero();
  }

  private Iterator<ExecEvent> exec(ExecRequest.Builder request) {
    return node.exec(request.setSandboxId(id).setCommandId(UUID.randomUUID().toString()).build());
  }

  private int run(String script) {
    return ImmutableList.copyOf(exec(bash(script).setTimeoutSeconds(30)))
        .getLast()
        .getExit()
        .getCode();
  }

  private NodeGrpc.NodeBlockingStub dialAs(Peer caller) throws IOException {
    Path tls = FakeApi.CA.issue(caller.certifiedName());
    opened.add(new PeerChannels(new OwnCertificate(() -> tls)));
    return NodeGrpc.newBlockingStub(
        opened.getLast().to(FakeApi.NODE, "127.0.0.1:" + server.port()));
  }
}
