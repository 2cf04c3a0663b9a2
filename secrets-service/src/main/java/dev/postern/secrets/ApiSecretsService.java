package dev.postern.secrets;

import static java.util.stream.Collectors.toMap;

import com.google.protobuf.ByteString;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Unary;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.proto.ApiSecretsGrpc;
import dev.postern.proto.BindReply;
import dev.postern.proto.BindRequest;
import dev.postern.proto.ListSecretsReply;
import dev.postern.proto.ListSecretsRequest;
import dev.postern.proto.ReleaseReply;
import dev.postern.proto.ReleaseRequest;
import dev.postern.proto.WriteSecretsReply;
import dev.postern.proto.WriteSecretsRequest;
import dev.postern.secrets.binding.Binding;
import dev.postern.secrets.binding.BindingId;
import dev.postern.secrets.binding.Bindings;
import dev.postern.secrets.workspace.WorkspaceSecrets;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** What the API may ask: it writes and binds values, and can read none back. */
@GrpcService
public class ApiSecretsService extends ApiSecretsGrpc.ApiSecretsImplBase {
  private final WorkspaceSecrets secrets;
  private final Bindings bindings;

  ApiSecretsService(WorkspaceSecrets secrets, Bindings bindings) {
    this.secrets = secrets;
    this.bindings = bindings;
  }

  @Override
  public void writeSecrets(WriteSecretsRequest request, StreamObserver<WriteSecretsReply> caller) {
    Callers.require(Peer.Api.class);
    UUID workspace = workspace(request.getWorkspaceId());
    Map<SecretKey, Secret> values = wrap(request.getValuesMap(), ApiSecretsService::key);
    List<SecretKey> deleted =
        request.getDeletedKeysList().stream().map(ApiSecretsService::key).toList();
    Unary.reply(
        caller,
        () -> {
          secrets.write(workspace, values, deleted);
          return WriteSecretsReply.getDefaultInstance();
        });
  }

  @Override
  public void listSecrets(ListSecretsRequest request, StreamObserver<ListSecretsReply> caller) {
    Callers.require(Peer.Api.class);
    UUID workspace = workspace(request.getWorkspaceId());
    Unary.reply(
        caller, () -> ListSecretsReply.newBuilder().addAllKeys(secrets.keys(workspace)).build());
  }

  @Override
  public void bind(BindRequest request, StreamObserver<BindReply> caller) {
    Callers.require(Peer.Api.class);
    BindingId id = Arguments.parse("binding_id", request.getBindingId(), BindingId::parse);
    var binding =
        new Binding(
            new Peer.Node(request.getNodeId()),
            workspace(request.getWorkspaceId()),
            request.getReferencesList().stream()
                .collect(toMap(use -> key(use.getKey()), use -> List.copyOf(use.getHostsList()))),
            wrap(request.getOpaqueValuesMap(), Function.identity()));
    Unary.reply(
        caller, () -> BindReply.newBuilder().putAllRefusals(bindings.bind(id, binding)).build());
  }

  @Override
  public void release(ReleaseRequest request, StreamObserver<ReleaseReply> caller) {
    Callers.require(Peer.Api.class);
    UUID sandbox = Arguments.parse("sandbox_id", request.getSandboxId(), UUID::fromString);
    Unary.reply(
        caller,
        () -> {
          bindings.release(sandbox);
          return ReleaseReply.getDefaultInstance();
        });
  }

  private static UUID workspace(String id) {
    return Arguments.parse("workspace_id", id, UUID::fromString);
  }

  private static SecretKey key(String key) {
    return Arguments.parse("a key", key, SecretKey::parse);
  }

  private static <K> Map<K, Secret> wrap(Map<String, ByteString> values, Function<String, K> name) {
    return values.entrySet().stream()
        .collect(toMap(e -> name.apply(e.getKey()), e -> new Secret(e.getValue().toByteArray())));
  }
}
