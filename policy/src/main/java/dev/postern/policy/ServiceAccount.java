package dev.postern.policy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.interfaces.RSAPrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Set;

/** A Google service account's key file. It holds a secret, so it doesn't print. */
public final class ServiceAccount {
  /** Honouring a file's own would let its author aim the proxy anywhere. */
  public static final String TOKEN_URL = "https://oauth2.googleapis.com/token";

  private static final String OLD_TOKEN_URL = "https://accounts.google.com/o/oauth2/token";
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final String email;
  private final String project;
  private final String keyId;
  private final PrivateKey key;

  private ServiceAccount(JsonNode file) {
    require(
        file.path("type").asText().equals("service_account"),
        "its \"type\" must be \"service_account\"");
    require(
        Set.of(TOKEN_URL, OLD_TOKEN_URL).contains(file.path("token_uri").asText(TOKEN_URL)),
        "its \"token_uri\" must be " + TOKEN_URL);
    require(
        file.path("universe_domain").asText("googleapis.com").equals("googleapis.com"),
        "its \"universe_domain\" must be googleapis.com");
    email = field(file, "client_email", "[\\w.+-]{1,128}@[\\w.-]{1,255}");
    project = field(file, "project_id", "[\\w.:-]{0,128}");
    keyId = field(file, "private_key_id", "[\\w-]{0,128}");
    key = privateKey(file.path("private_key").asText());
  }

  /** An error quotes nothing of it. */
  public static ServiceAccount parse(String text) {
    try {
      return new ServiceAccount(JSON.readTree(text.replace("\uFEFF", "")));
    } catch (JsonProcessingException e) {
      throw new InvalidInput("is not a service account's key file: it is not JSON");
    }
  }

  public String email() {
    return email;
  }

  /** Empty if the file names none. */
  public String project() {
    return project;
  }

  public String keyId() {
    return keyId;
  }

  public PrivateKey reveal() {
    return key;
  }

  private static PrivateKey privateKey(String pem) {
    try {
      byte[] der =
          Base64.getDecoder().decode(pem.replaceAll("-----(BEGIN|END) PRIVATE KEY-----|\\s", ""));
      var key =
          (RSAPrivateKey)
              KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(der));
      int bits = key.getModulus().bitLength();
      require(bits >= 2_048 && bits <= 4_096, "its \"private_key\" must have 2,048 to 4,096 bits");
      return key;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw fault("its \"private_key\" must be an RSA key, as PKCS #8 in PEM");
    }
  }

  private static String field(JsonNode file, String name, String syntax) {
    String value = file.path(name).asText("");
    require(value.matches(syntax), "its \"" + name + "\" is missing or malformed");
    return value;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw fault(otherwise);
    }
  }

  private static InvalidInput fault(String why) {
    return new InvalidInput("is not a service account's key file: " + why);
  }
}
