package dev.postern.api.secret;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import dev.postern.api.ApiConfig;
import dev.postern.api.http.ApiError;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerCalls;
import dev.postern.proto.ApiSecretsGrpc;
import dev.postern.proto.BindReply;
import dev.postern.proto.BindRequest;
import dev.postern.proto.DestroyLoginRequest;
import dev.postern.proto.HostPatterns;
import dev.postern.proto.LendLoginRequest;
import dev.postern.proto.ListSecretsRequest;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.PublicKeyReply;
import dev.postern.proto.PublicKeyRequest;
import dev.postern.proto.ReadHostsRequest;
import dev.postern.proto.ReleaseRequest;
import dev.postern.proto.WriteLoginRequest;
import dev.postern.proto.WriteSecretsRequest;
import io.grpc.StatusRuntimeException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** The API's calls to the secrets service. Each throws an {@link ApiError} if it fails. */
@Singleton
public class SecretsClient {
  /**
   * A write that has not begun by then never does, so that it can't land after a sweeper's visit.
   */
  static final Duration WRITE_LIFE = Duration.ofSeconds(10);

  private final PeerCalls calls;
  private final String address;

  SecretsClient(PeerCalls calls, ApiConfig config) {
    this.calls = calls;
    this.address = config.secretsAddress();
  }

  public BindReply bind(BindRequest request) {
    var dated = request.toBuilder().setNotAfter(notAfter()).build();
    return call(service -> service.bind(dated));
  }

  public PublicKeyReply publicKey() {
    return call(service -> service.publicKey(PublicKeyRequest.getDefaultInstance()));
  }

  public void release(String binding) {
    call(service -> service.release(ReleaseRequest.newBuilder().setBindingId(binding).build()));
  }

  public void releaseAll(UUID sandbox) {
    var request = ReleaseRequest.newBuilder().setSandboxId(sandbox.toString()).build();
    call(service -> service.release(request));
  }

  public void writeLogin(WriteLoginRequest request) {
    var dated = request.toBuilder().setNotAfter(notAfter()).build();
    call(service -> service.writeLogin(dated));
  }

  public void destroyLogin(UUID registry) {
    var request = DestroyLoginRequest.newBuilder().setRegistryId(registry.toString()).build();
    call(service -> service.destroyLogin(request));
  }

  public LoginTicket lendLogin(UUID registry, String node) {
    var request =
        LendLoginRequest.newBuilder().setRegistryId(registry.toString()).setNodeId(node).build();
    return call(service -> service.lendLogin(request));
  }

  List<String> keys(UUID workspace) {
    var request = ListSecretsRequest.newBuilder().setWorkspaceId(workspace.toString()).build();
    return call(service -> service.listSecrets(request)).getKeysList();
  }

  /** Of those of these keys that exist. */
  Map<String, List<String>> hosts(UUID workspace, List<String> keys) {
    var request =
        ReadHostsRequest.newBuilder().setWorkspaceId(workspace.toString()).addAllKeys(keys).build();
    return Maps.transformValues(
        call(service -> service.readHosts(request)).getHostsMap(), HostPatterns::getPatternsList);
  }

  void write(UUID workspace, Map<String, Edit> edits) {
    var request =
        WriteSecretsRequest.newBuilder()
            .setWorkspaceId(workspace.toString())
            .setNotAfter(notAfter());
    edits.forEach((key, edit) -> {
      edit.value()
          .ifPresent(secret -> request.putValues(key, ByteString.copyFrom(secret.reveal())));
      edit.hosts()
          .ifPresent(hosts ->
              request.putHosts(
                  key, HostPatterns.newBuilder().addAllPatterns(hosts.texts()).build()));
      if (edit.equals(Edit.DELETE)) {
        request.addDeletedKeys(key);
      }
    });
    call(service -> service.writeSecrets(request.build()));
  }

  private static long notAfter() {
    return Instant.now().plus(WRITE_LIFE).toEpochMilli();
  }

  private <T> T call(Function<ApiSecretsGrpc.ApiSecretsBlockingStub, T> call) {
    try {
      return calls.call(
          new Peer.Secrets(),
          address,
          PeerCalls.Kind.QUICK,
          channel -> call.apply(ApiSecretsGrpc.newBlockingStub(channel)));
    } catch (StatusRuntimeException e) {
      String why = String.valueOf(e.getStatus().getDescription());
      throw switch (e.getStatus().getCode()) {
        case RESOURCE_EXHAUSTED -> ApiError.invalid(List.of("body"), why);
        case FAILED_PRECONDITION -> ApiError.invalid(List.of("body", "value"), why);
        default ->
            ApiError.unavailable("the call to the secrets service failed: " + e.getMessage());
      };
    }
  }
}
