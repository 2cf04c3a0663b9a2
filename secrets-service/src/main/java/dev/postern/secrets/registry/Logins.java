package dev.postern.secrets.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.postern.peer.Peer;
import dev.postern.proto.LoginTicket;
import dev.postern.proto.RegistryLogin;
import dev.postern.proto.WriteLoginRequest;
import dev.postern.secrets.vault.Documents;
import dev.postern.secrets.vault.Expiry;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import jakarta.inject.Singleton;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;

/**
 * The logins of image registries, one document for each at {@code registries/ID}. The API lends one
 * to a node as a signed ticket, so nothing is stored that a crash could leave behind.
 */
@Singleton
public class Logins {
  private static final Duration TICKET_LIFE = Duration.ofMinutes(2);
  private static final String HOST = "host";
  private static final String USERNAME = "username";
  private static final String PASSWORD = "password";
  private static final String TICKET_KEY = "ticket-key";

  private final Documents documents;
  private final SecureRandom random = new SecureRandom();

  Logins(Documents documents) {
    this.documents = documents;
  }

  /** The host changes only with the password, so a stored password can't be sent elsewhere. */
  public void write(UUID registry, WriteLoginRequest change) {
    documents.update(
        path(registry),
        new Expiry(change.getNotAfter()),
        old -> changed(old.orElse(Map.of()), change));
  }

  private Map<String, String> changed(Map<String, String> old, WriteLoginRequest change) {
    var login = new HashMap<>(old);
    if (!change.getUsername().isEmpty()) {
      login.put(USERNAME, change.getUsername());
    }
    if (!change.getPassword().isEmpty()) {
      login.put(HOST, change.getHost());
      login.put(PASSWORD, change.getPassword());
    }
    byte[] key = new byte[32];
    random.nextBytes(key);
    login.putIfAbsent(TICKET_KEY, HexFormat.of().formatHex(key));
    return login;
  }

  public void destroy(UUID registry) {
    documents.destroy(path(registry));
  }

  public LoginTicket lend(UUID registry, Peer.Node node) {
    long expiry = Instant.now().plus(TICKET_LIFE).getEpochSecond();
    return LoginTicket.newBuilder()
        .setRegistryId(registry.toString())
        .setExpiry(expiry)
        .setSignature(ByteString.copyFrom(sign(read(registry), node, expiry)))
        .build();
  }

  /** Another node's ticket, or an old one, gets the same answer as a missing login. */
  public RegistryLogin redeem(UUID registry, LoginTicket ticket, Peer.Node caller) {
    Map<String, String> login = read(registry);
    byte[] expected = sign(login, caller, ticket.getExpiry());
    if (!MessageDigest.isEqual(expected, ticket.getSignature().toByteArray())
        || ticket.getExpiry() < Instant.now().getEpochSecond()) {
      throw missing();
    }
    return RegistryLogin.newBuilder()
        .setHost(login.getOrDefault(HOST, ""))
        .setUsername(login.getOrDefault(USERNAME, ""))
        .setPassword(login.getOrDefault(PASSWORD, ""))
        .build();
  }

  private Map<String, String> read(UUID registry) {
    return documents.read(path(registry)).orElseThrow(Logins::missing);
  }

  private static byte[] sign(Map<String, String> login, Peer.Node node, long expiry) {
    byte[] key = HexFormat.of().parseHex(requireNonNull(login.get(TICKET_KEY)));
    return Hashing.hmacSha256(key).hashString(expiry + " " + node.id(), UTF_8).asBytes();
  }

  private static StatusRuntimeException missing() {
    return Status.NOT_FOUND.withDescription("the registry's login is gone").asRuntimeException();
  }

  private static String path(UUID registry) {
    return "registries/" + registry;
  }
}
