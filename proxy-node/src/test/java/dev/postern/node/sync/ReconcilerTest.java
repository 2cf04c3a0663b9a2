package dev.postern.node.sync;

import static dev.postern.node.sandbox.EchoProxy.UNRESOLVABLE;
import static dev.postern.proto.SandboxReport.State.STATE_DELETED;
import static dev.postern.proto.SandboxReport.State.STATE_FAILED;
import static dev.postern.proto.SandboxReport.State.STATE_RUNNING;
import static dev.postern.proto.SandboxReport.State.STATE_STOPPED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.sandbox.Outcome;
import dev.postern.node.sandbox.TestNode;
import dev.postern.proto.HeartbeatReply;
import dev.postern.proto.RuleSet;
import dev.postern.proto.SandboxReport;
import dev.postern.proto.SandboxSpec;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReconcilerTest {
  @RegisterExtension final TestNode node = new TestNode();

  private final Map<UUID, SandboxSpec> database = new ConcurrentHashMap<>();
  private final SandboxSpec.Builder spec = TestNode.spec().setRevision(0);
  private final UUID id = UUID.fromString(spec.getId());
  private Reconciler reconciler;

  @BeforeEach
  void startNode() throws IOException {
    reconciler = new Reconciler(node.sandboxes(), id -> Optional.ofNullable(database.get(id)));
  }

  @AfterEach
  void stopSandbox() {
    database.clear();
    reconciler.sync(Map.of(id, Reconciler.LATEST));
  }

  @Test
  void callsThatRaceStartOneSandbox() {
    commit();
    List<String> namespaces =
        IntStream.range(0, 4)
            .boxed()
            .gather(
                Gatherers.mapConcurrent(
                    4,
                    _ -> {
                      assertReport(sync(), STATE_RUNNING, 1);
                      return run("readlink /proc/self/ns/net; cat /proc/sys/kernel/hostname");
                    }))
            .distinct()
            .toList();

    assertThat(namespaces).hasSize(1);
  }

  @Test
  void newRulesTakeEffectWithoutARestartAndUnusableOnesLeaveTheOld() {
    change("first");
    run("touch /dev/shm/lost-by-a-restart");

    assertReport(change("second"), STATE_RUNNING, 2);
    SandboxReport refused = change(UNRESOLVABLE);

    assertReport(refused, STATE_RUNNING, 2);
    assertThat(refused.getMessage()).isEqualTo("the secrets service is down");
    assertThat(rulesInForce()).isEqualTo("second");
    run("ls /dev/shm/lost-by-a-restart");
  }

  @Test
  void newSecretsNeedNoFetchUnlessAnEarlierChangeWasMissed() {
    change("first");
    assertReport(
        reconciler.syncSecrets(Map.of(id, 1L), Map.of(id, 2L)).getFirst(), STATE_RUNNING, 2);
    assertThat(rulesInForce()).isEqualTo("first+rotated");

    spec.setRevision(3).getRulesBuilder().setBindingId("missed");
    commit();
    assertReport(
        reconciler.syncSecrets(Map.of(id, 3L), Map.of(id, 4L)).getFirst(), STATE_RUNNING, 4);
    assertThat(rulesInForce()).isEqualTo("missed");
  }

  @Test
  void aSpecThatComesLateNeitherUndoesANewerOneNorStartsASandbox() {
    change("first");
    SandboxSpec first = spec.build();
    spec.setRevision(2).getRulesBuilder().setBindingId("sent");
    assertReport(reconciler.sync(spec.build()), STATE_RUNNING, 2);
    assertReport(reconciler.sync(first), STATE_RUNNING, 2);
    assertThat(rulesInForce()).isEqualTo("sent");

    spec.setGoal(SandboxSpec.Goal.GOAL_DELETED);
    change("");
    forget();
    assertThat(reconciler.sync(first).getState()).isEqualTo(STATE_STOPPED);
    assertThat(files()).doesNotExist();
  }

  @Test
  void aDeleteLeavesNothingAndIsReportedUntilTheApiForgetsIt() throws IOException {
    change("first");
    run(
        "sleep 600 & python3 -c 'import os\nfor _ in range(3000): os.mkdir(\"d\"); os.chdir(\"d\")'");
    assertThat(node.traces(spec.getId())).isNotEmpty();

    spec.setGoal(SandboxSpec.Goal.GOAL_DELETED);
    assertReport(change(""), STATE_DELETED, 2);

    assertThat(node.traces(spec.getId())).isEmpty();
    assertThat(files()).doesNotExist();
    assertReport(reconciler.reports().getFirst(), STATE_DELETED, 2);
    forget();
    assertThat(reconciler.reports()).isEmpty();
  }

  @Test
  void aFailedStartSaysWhyLeavesNothingRunningAndCanBeRepeated() throws IOException {
    assertFailsToStart(UNRESOLVABLE, "the secrets service is down");
    spec.setHostname("two\nlines");
    assertFailsToStart("first", "a host name is");
    spec.setHostname("box");
    assertReport(change("first"), STATE_RUNNING, 3);

    restartMachine();
    Files.writeString(files().resolve("upper/proc"), "in the way of a mount");
    assertFailsToStart("first", "/proc");
  }

  @ParameterizedTest
  @CsvSource({"UNAVAILABLE, true", "DEADLINE_EXCEEDED, true", "INTERNAL, true", "NOT_FOUND, false"})
  void aFailedStartSaysWhetherAPeerWasOut(Status.Code code, boolean outage) throws IOException {
    Specs failing =
        _ -> {
          throw code.toStatus().asRuntimeException();
        };

    SandboxReport report =
        new Reconciler(node.sandboxes(), failing).sync(Map.of(id, 1L)).getFirst();

    assertReport(report, STATE_FAILED, 0);
    assertThat(report.getOutage()).isEqualTo(outage);
  }

  @Test
  void aNewNodeAdoptsARunningSandboxAndGivesItItsRulesAgain() throws IOException {
    change("first");
    String pid = run("sleep 600 & echo $!");
    rulesInForce();

    node.crash();
    startNode();

    assertReport(reconciler.reports().getFirst(), STATE_RUNNING, 0);
    reconciler.catchUp(HeartbeatReply.newBuilder().addStaleIds(spec.getId()).build());
    assertReport(reconciler.reports().getFirst(), STATE_RUNNING, 1);
    assertThat(run("pgrep sleep")).isEqualTo(pid);
    assertThat(rulesInForce()).isEqualTo("first");
  }

  @Test
  void aStoppedSandboxStartsAgainOnItsFilesAndItsLinksLeadNoWriteToTheNode() throws IOException {
    change("first");
    Path nodesFile = Files.writeString(node.state().resolve("file"), "the node's");
    run(
        "echo kept >/work; rm -r /etc/postern; for f in hosts hostname resolv.conf; do ln -sf '%s' /etc/$f; done"
            .formatted(nodesFile));

    restartMachine();

    assertReport(reconciler.reports().getFirst(), STATE_STOPPED, 0);
    assertReport(sync(), STATE_RUNNING, 1);
    assertThat(run("cat /work")).isEqualTo("kept");
    assertThat(rulesInForce()).isEqualTo("first");
    assertThat(nodesFile).hasContent("the node's");
  }

  @Test
  void aSandboxThatTheApiDoesNotKnowIsStoppedAndKeepsItsFiles() throws IOException {
    change("first");
    run("echo kept >/work");

    forget();

    assertReport(reconciler.reports().getFirst(), STATE_STOPPED, 0);
    assertThat(node.traces(spec.getId())).isEmpty();
    assertThat(files().resolve("upper/work")).hasContent("kept");
  }

  private void assertFailsToStart(String rules, String reason) throws IOException {
    SandboxReport report = change(rules);
    assertReport(report, STATE_FAILED, 0);
    assertThat(report.getMessage()).contains(reason);
    assertThat(node.traces(spec.getId())).isEmpty();
  }

  private static void assertReport(SandboxReport report, SandboxReport.State state, long revision) {
    assertThat(report.getState()).as("%s", report).isEqualTo(state);
    assertThat(report.getRevision()).isEqualTo(revision);
  }

  private SandboxReport change(String rules) {
    spec.setRules(RuleSet.newBuilder().setBindingId(rules));
    commit();
    return sync();
  }

  private void commit() {
    database.put(id, spec.setRevision(spec.getRevision() + 1).build());
  }

  private SandboxReport sync() {
    return reconciler.sync(Map.of(id, spec.getRevision())).getFirst();
  }

  private void forget() {
    database.clear();
    reconciler.catchUp(HeartbeatReply.newBuilder().addUnknownIds(spec.getId()).build());
  }

  private void restartMachine() throws IOException {
    node.stopByScript();
    startNode();
  }

  private String rulesInForce() {
    return run("cut -d' ' -f2 </dev/tcp/203.0.113.7/443");
  }

  private String run(String script) {
    return Outcome.run(reconciler.running(id), script);
  }

  private Path files() {
    return node.state().resolve("sandboxes/" + id);
  }
}
