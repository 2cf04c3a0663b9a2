package dev.postern.secrets;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.peer.Identities;
import dev.postern.peer.LocalStack;
import dev.postern.proto.ApiSecretsGrpc;
import dev.postern.proto.BindRequest;
import dev.postern.proto.ListSecretsRequest;
import dev.postern.proto.NodeSecretsGrpc;
import dev.postern.proto.ReleaseRequest;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.ResolveRequest;
import dev.postern.proto.SecretReference;
import dev.postern.proto.SignIntermediateRequest;
import dev.postern.proto.WriteSecretsRequest;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@QuarkusTest
class BindingsTest extends ServiceTest {
  private final String workspace = UUID.randomUUID().toString();
  private final String sandbox = UUID.randomUUID().toString();
  private final ResolveRequest binding =
      ResolveRequest.newBuilder().setBindingId(sandbox + "/" + UUID.randomUUID()).build();

  @Test
  void theBoundNodeGetsTheCurrentValuesOfWhatIsBoundAndNoOthers() {
    write("A", "old");
    write("B", "b");
    write("UNBOUND", "u");
    assertThat(bind("A", "B")).isEmpty();
    write("A", "né\n");
    api.writeSecrets(change().addDeletedKeys("B").build());

    assertThat(node.resolve(binding).toBuilder().clearScope().build())
        .isEqualTo(
            ResolveReply.newBuilder()
                .putWorkspaceSecrets("A", copyFromUtf8("né\n"))
                .putOpaqueValues("handle", copyFromUtf8("opaque"))
                .build());
  }

  @Test
  void aWriteThatComesTooLateChangesNothing() {
    write("A", "old");
    bind("A");
    long past = System.currentTimeMillis() - 1;

    assertRefused(
        "DEADLINE_EXCEEDED",
        () ->
            api.writeSecrets(
                change().setNotAfter(past).putValues("A", copyFromUtf8("late")).build()));
    assertRefused(
        "DEADLINE_EXCEEDED",
        () -> api.writeSecrets(change().setNotAfter(past).addDeletedKeys("A").build()));

    assertThat(node.resolve(binding).getWorkspaceSecretsMap())
        .containsEntry("A", copyFromUtf8("old"));
  }

  @Test
  void aNameThatHasLostItsValueIsAbsentAndCanBeWrittenAgain() {
    write("A", "old");
    bind("A");
    LocalStack.vault("kv destroy -versions=1 postern/workspaces/" + workspace + "/A");
    assertThat(node.resolve(binding).getWorkspaceSecretsMap()).isEmpty();

    write("A", "new");

    assertThat(node.resolve(binding).getWorkspaceSecretsMap())
        .containsEntry("A", copyFromUtf8("new"));
  }

  @Test
  void aStoreThatIsMissingIsAnOutageAndNotAnEmptyOne() {
    bind();
    move("postern", "elsewhere");
    try {
      assertRefused("UNAVAILABLE", () -> node.resolve(binding));
    } finally {
      move("elsewhere", "postern");
    }
  }

  private static void move(String from, String to) {
    LocalStack.vault(
        "write sys/remount from=" + from + " to=" + to); // "secrets move" sleeps for 10 s.
    while (!LocalStack.vault("read " + to + "/config || true").contains("max_versions")) {
      Thread.onSpinWait();
    }
  }

  @Test
  void bindingsShareAScopeOnlyWithTheSameWorkspaceKeysAndHosts() {
    String other = UUID.randomUUID().toString();
    String scope = scopeOf(workspace, "A", "api.test");

    assertThat(scopeOf(workspace, "A", "api.test")).isEqualTo(scope);
    assertThat(
            List.of(
                scopeOf(other, "A", "api.test"),
                scopeOf(workspace, "B", "api.test"),
                scopeOf(workspace, "A", "other.test")))
        .doesNotContain(scope);
  }

  @Test
  void noOtherCallerGetsAValueAndNoNodeWrites() throws IOException {
    bind();
    var otherNode = NodeSecretsGrpc.newBlockingStub(as(Identities.node("second")));
    assertRefused("NOT_FOUND", () -> otherNode.resolve(binding));

    var apiAsNode = NodeSecretsGrpc.newBlockingStub(api.getChannel());
    assertRefused("PERMISSION_DENIED", () -> apiAsNode.resolve(binding));
    assertRefused(
        "PERMISSION_DENIED",
        () -> apiAsNode.signIntermediate(SignIntermediateRequest.getDefaultInstance()));

    var nodeAsApi = ApiSecretsGrpc.newBlockingStub(node.getChannel());
    assertRefused("PERMISSION_DENIED", () -> nodeAsApi.bind(BindRequest.getDefaultInstance()));
    assertRefused(
        "PERMISSION_DENIED", () -> nodeAsApi.release(ReleaseRequest.getDefaultInstance()));
    assertRefused("PERMISSION_DENIED", () -> nodeAsApi.writeSecrets(change().build()));
    assertRefused(
        "PERMISSION_DENIED", () -> nodeAsApi.listSecrets(ListSecretsRequest.getDefaultInstance()));
  }

  @Test
  void eachUnusableSecretIsNamedAndNothingIsBound() {
    write("GOOD", "ends in a newline\n");
    write("LINES", "one\nmarker");
    Map<String, String> refusals = bind("GOOD", "LINES", "MISSING");
    assertThat(refusals).containsOnlyKeys("LINES", "MISSING");
    assertThat(refusals.get("MISSING")).isEqualTo("the workspace secret MISSING does not exist");
    assertThat(refusals.get("LINES")).contains("header").doesNotContain("marker");
    assertRefused("NOT_FOUND", () -> node.resolve(binding));
  }

  @Test
  void aReleaseDestroysTheBindingAndMayBeRepeated() {
    bind();
    var release = ReleaseRequest.newBuilder().setSandboxId(sandbox).build();
    api.release(release);
    api.release(release);
    assertRefused("NOT_FOUND", () -> node.resolve(binding));
    assertThat(
            LocalStack.vault(
                "read postern/metadata/bindings/" + binding.getBindingId() + " || true"))
        .startsWith("No value found");
  }

  @Test
  void aKeptValueIsCopiedOnlyWithinItsSandboxAndNode() {
    bind();
    assertThat(api.bind(keeping(sandbox).setNodeId("second").build()).getKeptValuesMissing())
        .isTrue();
    assertThat(api.bind(keeping(workspace).build()).getKeptValuesMissing()).isTrue();
    assertThat(api.bind(keeping(sandbox).addKeptHandles("other").build()).getKeptValuesMissing())
        .isTrue();

    BindRequest next = keeping(sandbox).build();
    api.bind(next);
    api.release(ReleaseRequest.newBuilder().setBindingId(binding.getBindingId()).build());
    assertRefused("NOT_FOUND", () -> node.resolve(binding));
    assertThat(
            node.resolve(ResolveRequest.newBuilder().setBindingId(next.getBindingId()).build())
                .getOpaqueValuesMap())
        .isEqualTo(Map.of("handle", copyFromUtf8("opaque")));
  }

  @Test
  void keptValuesCountTowardsTheLimit() {
    bind();
    var full = keeping(sandbox).putOpaqueValues("more", copyFromUtf8("x".repeat(256 << 10)));
    assertRefused("RESOURCE_EXHAUSTED", () -> api.bind(full.build()));
  }

  @Test
  void vaultKeepsNoOldValue() {
    write("A", "first");
    write("A", "second");
    String read = "kv get -version=%d postern/workspaces/" + workspace + "/A || true";
    assertThat(LocalStack.vault(read.formatted(1))).startsWith("No value found");
    assertThat(LocalStack.vault(read.formatted(2))).contains("second");
  }

  @Test
  void aMalformedNameNeverBecomesAPath() {
    assertRefused("INVALID_ARGUMENT", () -> write("../A", "a"));
    assertRefused(
        "INVALID_ARGUMENT",
        () -> node.resolve(ResolveRequest.newBuilder().setBindingId("../" + workspace).build()));
    assertRefused("INVALID_ARGUMENT", () -> api.release(ReleaseRequest.getDefaultInstance()));
  }

  @Test
  void aWriteThatWouldOverfillTheWorkspaceChangesNothing() {
    write("A", "a");
    var many = change();
    IntStream.range(0, 1_000).forEach(i -> many.putValues("K" + i, copyFromUtf8("v")));
    assertRefused("RESOURCE_EXHAUSTED", () -> api.writeSecrets(many.build()));
    assertThat(
            api.listSecrets(ListSecretsRequest.newBuilder().setWorkspaceId(workspace).build())
                .getKeysList())
        .containsExactly("A");
  }

  private String scopeOf(String inWorkspace, String key, String host) {
    String id = UUID.randomUUID() + "/" + UUID.randomUUID();
    api.writeSecrets(
        change().setWorkspaceId(inWorkspace).putValues(key, copyFromUtf8("value")).build());
    api.bind(
        BindRequest.newBuilder()
            .setBindingId(id)
            .setNodeId(NODE.id())
            .setWorkspaceId(inWorkspace)
            .addReferences(SecretReference.newBuilder().setKey(key).addHosts(host))
            .build());
    return node.resolve(ResolveRequest.newBuilder().setBindingId(id).build()).getScope();
  }

  private BindRequest.Builder keeping(String forSandbox) {
    return BindRequest.newBuilder()
        .setBindingId(forSandbox + "/" + UUID.randomUUID())
        .setNodeId(NODE.id())
        .setWorkspaceId(workspace)
        .setKeptFrom(binding.getBindingId())
        .addKeptHandles("handle");
  }

  private WriteSecretsRequest.Builder change() {
    return WriteSecretsRequest.newBuilder().setWorkspaceId(workspace);
  }

  private void write(String key, String value) {
    api.writeSecrets(change().putValues(key, copyFromUtf8(value)).build());
  }

  private Map<String, String> bind(String... keys) {
    var request =
        BindRequest.newBuilder()
            .setBindingId(binding.getBindingId())
            .setNodeId(NODE.id())
            .setWorkspaceId(workspace)
            .putOpaqueValues("handle", copyFromUtf8("opaque"));
    List.of(keys)
        .forEach(key ->
            request.addReferences(SecretReference.newBuilder().setKey(key).addHosts("api.test")));
    return api.bind(request.build()).getRefusalsMap();
  }
}
