package dev.postern.node.proxy.credential;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.hash.Hashing;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.proto.CallbackIdentity;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jose4j.base64url.Base64Url;
import org.jose4j.jws.AlgorithmIdentifiers;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;

/** Proves to a callback's URL which sandbox a call is for, and that its body is ours. */
public final class CallbackSigner {
  private static final Duration LIFE = Duration.ofMinutes(5);

  private final CallbackIdentity identity;
  private final String url;
  private final String keyId;
  private final Ed25519PrivateKeyParameters key;

  CallbackSigner(CallbackIdentity identity, String url, String keyId, Secret pkcs8) {
    this.identity = identity;
    this.url = url;
    this.keyId = keyId;
    try {
      var parsed =
          (EdECPrivateKey)
              KeyFactory.getInstance("Ed25519")
                  .generatePrivate(new PKCS8EncodedKeySpec(pkcs8.reveal()));
      key = new Ed25519PrivateKeyParameters(parsed.getBytes().orElseThrow());
    } catch (GeneralSecurityException e) {
      throw new InvalidInput("the secrets service gave no signing key");
    }
  }

  public CallbackIdentity identity() {
    return identity;
  }

  public String sign(byte[] body, Instant now) {
    var claims = new JwtClaims();
    claims.setIssuer(identity.getIssuer());
    claims.setSubject("langsmith-sandbox-callback");
    claims.setAudience(url);
    claims.setIssuedAt(NumericDate.fromSeconds(now.getEpochSecond()));
    claims.setExpirationTime(NumericDate.fromSeconds(now.plus(LIFE).getEpochSecond()));
    claims.setClaim("body_sha256", Hashing.sha256().hashBytes(body).toString());
    JsonWebSignature token = Jwt.unsigned(claims, AlgorithmIdentifiers.EDDSA, keyId);
    String input = token.getHeaders().getEncodedHeader() + "." + token.getEncodedPayload();
    return input + "." + Base64Url.encode(sign(input.getBytes(US_ASCII)));
  }

  /** With full_request each request pays for one, and the JDK's is far slower. */
  private byte[] sign(byte[] input) {
    byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
    key.sign(Ed25519.Algorithm.Ed25519, null, input, 0, input.length, signature, 0);
    return signature;
  }
}
