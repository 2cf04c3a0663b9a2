package dev.postern.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.peer.Identities;
import dev.postern.peer.Peer;
import dev.postern.proto.ApiSecretsGrpc;
import dev.postern.proto.DestroyLoginRequest;
import dev.postern.proto.LendLoginRequest;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.NodeSecretsGrpc;
import dev.postern.proto.RegistryLogin;
import dev.postern.proto.WriteLoginRequest;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.Test;

@QuarkusTest
class LoginsTest extends ServiceTest {
  private final String registry = UUID.randomUUID().toString();

  @Test
  void onlyTheNodeThatATicketNamesGetsTheLoginAndOnlyAsItWasLent() throws IOException {
    write("registry.test", "user", "password");
    LoginTicket ticket = lend();
    var other = NodeSecretsGrpc.newBlockingStub(as(Identities.node("second")));

    assertThat(node.redeemLogin(ticket).getPassword()).isEqualTo("password");
    assertRefused("NOT_FOUND", () -> other.redeemLogin(ticket));
    assertRefused(
        "NOT_FOUND",
        () -> node.redeemLogin(ticket.toBuilder().setExpiry(ticket.getExpiry() + 1).build()));
    assertRefused(
        "PERMISSION_DENIED",
        () -> NodeSecretsGrpc.newBlockingStub(as(new Peer.Api())).redeemLogin(ticket));
    assertRefused(
        "PERMISSION_DENIED",
        () ->
            ApiSecretsGrpc.newBlockingStub(as(NODE))
                .lendLogin(LendLoginRequest.getDefaultInstance()));
    api.destroyLogin(DestroyLoginRequest.newBuilder().setRegistryId(registry).build());
    assertRefused("NOT_FOUND", () -> node.redeemLogin(ticket));
  }

  @Test
  void aStoredPasswordKeepsItsHost() {
    write("registry.test", "user", "password");
    write("evil.test", "renamed", "");

    assertThat(node.redeemLogin(lend()))
        .isEqualTo(
            RegistryLogin.newBuilder()
                .setHost("registry.test")
                .setUsername("renamed")
                .setPassword("password")
                .build());
  }

  private void write(String host, String username, String password) {
    api.writeLogin(
        WriteLoginRequest.newBuilder()
            .setRegistryId(registry)
            .setHost(host)
            .setUsername(username)
            .setPassword(password)
            .build());
  }

  private LoginTicket lend() {
    return api.lendLogin(
        LendLoginRequest.newBuilder().setRegistryId(registry).setNodeId(NODE.id()).build());
  }
}
