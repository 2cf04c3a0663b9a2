package dev.postern.secrets;

import static java.util.stream.Collectors.toMap;

import com.google.protobuf.ByteString;
import dev.postern.peer.Callers;
import dev.postern.peer.Peer;
import dev.postern.peer.Unary;
import dev.postern.policy.BoundHosts;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.proto.ApiSecretsGrpc;
import dev.postern.proto.BindReply;
import dev.postern.proto.BindRequest;
import dev.postern.proto.DestroyLoginRequest;
import dev.postern.proto.HostPatterns;
import dev.postern.proto.LendLoginRequest;
import dev.postern.proto.ListSecretsReply;
import dev.postern.proto.ListSecretsRequest;
import dev.postern.proto.LoginReply;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.PublicKeyReply;
import dev.postern.proto.PublicKeyRequest;
import dev.postern.proto.ReadHostsReply;
import dev.postern.proto.ReadHostsRequest;
import dev.postern.proto.ReleaseReply;
import dev.postern.proto.ReleaseRequest;
import dev.postern.proto.WriteLoginRequest;
import dev.postern.proto.WriteSecretsReply;
import dev.postern.proto.WriteSecretsRequest;
import dev.postern.secrets.binding.Binding;
import dev.postern.secrets.binding.BindingId;
import dev.postern.secrets.binding.Bindings;
import dev.postern.secrets.registry.Logins;
import dev.postern.secrets.signing.SigningKey;
import dev.postern.secrets.signing.SigningKeys;
import dev.postern.secrets.vault.Expiry;
import dev.postern.secrets.workspace.WorkspaceSecrets;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** What the API may ask: it writes and binds values, and can read none back. */
@GrpcService
public class ApiSecretsService extends ApiSecretsGrpc.ApiSecretsImplBase {
  private final WorkspaceSecrets secrets;
  private final Bindings bindings;
  private final SigningKeys signingKeys;
  private final Logins logins;

  ApiSecretsService(
      WorkspaceSecrets secrets, Bindings bindings, SigningKeys signingKeys, Logins logins) {
    this.secrets = secrets;
    this.bindings = bindings;
    this.signingKeys = signingKeys;
    this.logins = logins;
  }

  @Override
  public void writeSecrets(WriteSecretsRequest request, StreamObserver<WriteSecretsReply> caller) {
    Callers.require(Peer.Api.class);
    UUID workspace = workspace(request.getWorkspaceId());
    Map<SecretKey, Secret> values = wrap(request.getValuesMap(), ApiSecretsService::key);
    Map<SecretKey, BoundHosts> hosts = new HashMap<>();
    request
        .getHostsMap()
        .forEach((key, given) ->
            hosts.put(
                key(key), Arguments.parse("hosts", given.getPatternsList(), BoundHosts::parse)));
    List<SecretKey> deleted =
        request.getDeletedKeysList().stream().map(ApiSecretsService::key).toList();
    Unary.reply(
        caller,
        () -> {
          secrets.write(workspace, values, hosts, deleted, new Expiry(request.getNotAfter()));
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
  public void readHosts(ReadHostsRequest request, StreamObserver<ReadHostsReply> caller) {
    Callers.require(Peer.Api.class);
    UUID workspace = workspace(request.getWorkspaceId());
    List<SecretKey> keys = request.getKeysList().stream().map(ApiSecretsService::key).toList();
    Unary.reply(
        caller,
        () -> {
          var reply = ReadHostsReply.newBuilder();
          secrets
              .read(workspace, keys)
              .forEach((key, secret) ->
                  reply.putHosts(
                      key,
                      HostPatterns.newBuilder().addAllPatterns(secret.hosts().texts()).build()));
          return reply.build();
        });
  }

  @Override
  public void bind(BindRequest request, StreamObserver<BindReply> caller) {
    Callers.require(Peer.Api.class);
    BindingId id = bindingId(request.getBindingId());
    var binding =
        new Binding(
            new Peer.Node(request.getNodeId()),
            workspace(request.getWorkspaceId()),
            request.getReferencesList().stream()
                .collect(toMap(use -> key(use.getKey()), use -> List.copyOf(use.getHostsList()))),
            wrap(request.getOpaqueValuesMap(), Function.identity()),
            request.getSignsCallbacks());
    Unary.reply(
        caller,
        () ->
            withKeptValues(id, binding, request)
                .map(whole ->
                    BindReply.newBuilder()
                        .putAllRefusals(
                            bindings.bind(
                                id,
                                whole,
                                request.getReferencesList(),
                                new Expiry(request.getNotAfter()))))
                .orElse(BindReply.newBuilder().setKeptValuesMissing(true))
                .build());
  }

  private Optional<Binding> withKeptValues(BindingId id, Binding binding, BindRequest request) {
    if (request.getKeptHandlesCount() == 0) {
      return Optional.of(binding);
    }
    return Optional.of(bindingId(request.getKeptFrom()))
        .filter(from -> from.sandbox().equals(id.sandbox()))
        .flatMap(from -> bindings.keep(binding, request.getKeptHandlesList(), from));
  }

  @Override
  public void release(ReleaseRequest request, StreamObserver<ReleaseReply> caller) {
    Callers.require(Peer.Api.class);
    Unary.reply(
        caller,
        () -> {
          if (request.hasBindingId()) {
            bindings.release(bindingId(request.getBindingId()));
          } else {
            bindings.release(
                Arguments.parse("sandbox_id", request.getSandboxId(), UUID::fromString));
          }
          return ReleaseReply.getDefaultInstance();
        });
  }

  @Override
  public void publicKey(PublicKeyRequest request, StreamObserver<PublicKeyReply> caller) {
    Callers.require(Peer.Api.class);
    Unary.reply(
        caller,
        () -> {
          SigningKey key = signingKeys.current();
          return PublicKeyReply.newBuilder().setId(key.id()).setX(key.publicKey()).build();
        });
  }

  @Override
  public void writeLogin(WriteLoginRequest request, StreamObserver<LoginReply> caller) {
    Callers.require(Peer.Api.class);
    Unary.reply(
        caller,
        () -> {
          logins.write(Arguments.registry(request.getRegistryId()), request);
          return LoginReply.getDefaultInstance();
        });
  }

  @Override
  public void destroyLogin(DestroyLoginRequest request, StreamObserver<LoginReply> caller) {
    Callers.require(Peer.Api.class);
    Unary.reply(
        caller,
        () -> {
          logins.destroy(Arguments.registry(request.getRegistryId()));
          return LoginReply.getDefaultInstance();
        });
  }

  @Override
  public void lendLogin(LendLoginRequest request, StreamObserver<LoginTicket> caller) {
    Callers.require(Peer.Api.class);
    Unary.reply(
        caller,
        () ->
            logins.lend(
                Arguments.registry(request.getRegistryId()), new Peer.Node(request.getNodeId())));
  }

  private static BindingId bindingId(String id) {
    return Arguments.parse("binding_id", id, BindingId::parse);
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
