package dev.postern.node.proxy.credential;

import com.google.common.base.Strings;
import java.security.PrivateKey;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;

/** Signs JSON Web Tokens. */
public final class Jwt {
  private Jwt() {}

  static JsonWebSignature unsigned(JwtClaims claims, String algorithm, String keyId) {
    var token = new JsonWebSignature();
    token.setAlgorithmHeaderValue(algorithm);
    token.setHeader("typ", "JWT");
    token.setKeyIdHeaderValue(Strings.emptyToNull(keyId));
    token.setPayload(claims.toJson());
    return token;
  }

  public static String sign(JwtClaims claims, String algorithm, String keyId, PrivateKey key) {
    JsonWebSignature token = unsigned(claims, algorithm, keyId);
    token.setKey(key);
    try {
      return token.getCompactSerialization();
    } catch (JoseException e) {
      throw new IllegalStateException("can't sign a token", e);
    }
  }
}
