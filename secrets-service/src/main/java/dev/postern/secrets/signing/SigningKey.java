package dev.postern.secrets.signing;

import static java.util.Objects.requireNonNull;

import dev.postern.policy.Secret;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/**
 * The Ed25519 key with which nodes sign their calls to callbacks.
 *
 * @param publicKey its 32 bytes in base64url, as a JWK has them (RFC 8037)
 * @param privateKey in PKCS #8
 */
public record SigningKey(String id, String publicKey, Secret privateKey) {
  private static final int PUBLIC_KEY_BYTES = 32;
  private static final String ID = "id";
  private static final String PUBLIC = "public";
  private static final String PRIVATE = "private";

  static Map<String, String> newDocument() {
    KeyPair pair;
    try {
      pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
    byte[] x509 = pair.getPublic().getEncoded(); // It ends in the key (RFC 8410, section 4).
    byte[] raw = Arrays.copyOfRange(x509, x509.length - PUBLIC_KEY_BYTES, x509.length);
    Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
    return Map.of(
        ID, UUID.randomUUID().toString(),
        PUBLIC, base64.encodeToString(raw),
        PRIVATE, base64.encodeToString(pair.getPrivate().getEncoded()));
  }

  static SigningKey fromDocument(Map<String, String> document) {
    return new SigningKey(
        requireNonNull(document.get(ID)),
        requireNonNull(document.get(PUBLIC)),
        new Secret(Base64.getUrlDecoder().decode(requireNonNull(document.get(PRIVATE)))));
  }
}
