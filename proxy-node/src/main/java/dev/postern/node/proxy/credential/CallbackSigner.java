package dev.postern.node.proxy.credential;

import com.google.common.hash.Hashing;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.proto.CallbackIdentity;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import org.jose4j.jws.AlgorithmIdentifiers;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;

/** Proves to a callback's URL which sandbox a call is for, and that its body is ours. */
public final class CallbackSigner {
  private static final Duration LIFE = Duration.ofMinutes(5);

  private final CallbackIdentity identity;
  private final String url;
  private final String keyId;
  private final PrivateKey key;

  CallbackSigner(CallbackIdentity identity, String url, String keyId, Secret pkcs8) {
    this.identity = identity;
    this.url = url;
    this.keyId = keyId;
    try {
      key =
          KeyFactory.getInstance("Ed25519")
              .generatePrivate(new PKCS8EncodedKeySpec(pkcs8.reveal()));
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
    return Jwt.sign(claims, AlgorithmIdentifiers.EDDSA, keyId, key);
  }
}
