package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;
import java.util.UUID;

/** A made-up service account's key. */
record GoogleKey(String id, String email, KeyPair pair) {
  static final GoogleKey FIRST = random("first");
  static final GoogleKey SECOND = random("second");
  static final String PROJECT = "test-project";
  static final String SCOPE = "https://www.googleapis.com/auth/devstorage.read_only";

  private static GoogleKey random(String name) {
    var generator = Unchecked.get(() -> KeyPairGenerator.getInstance("RSA"));
    generator.initialize(2_048);
    return new GoogleKey(
        UUID.randomUUID().toString(),
        name + "@" + PROJECT + ".iam.gserviceaccount.com",
        generator.generateKeyPair());
  }

  JsonObject file() {
    return JsonObject.of("type", "service_account", "project_id", PROJECT, "client_email", email)
        .put("private_key_id", id)
        .put(
            "private_key",
            "-----BEGIN PRIVATE KEY-----\n" + base64() + "\n-----END PRIVATE KEY-----\n")
        .put("token_uri", GoogleStandIn.TOKEN_URL);
  }

  /** A line from the secret part of the key, to search for. */
  String sample() {
    return base64().lines().toList().get(10);
  }

  JsonObject rule() {
    return rule(CloudEndToEnd.opaque(file().encodePrettily()));
  }

  static JsonObject rule(JsonObject keyFile) {
    return CloudEndToEnd.rule(
        "gcp", JsonObject.of("service_account_json", keyFile, "scopes", JsonArray.of(SCOPE)));
  }

  boolean signed(String text, byte[] signature) {
    return Unchecked.get(() -> {
      var verifier = Signature.getInstance("SHA256withRSA");
      verifier.initVerify(pair.getPublic());
      verifier.update(text.getBytes(UTF_8));
      return verifier.verify(signature);
    });
  }

  private String base64() {
    return Base64.getMimeEncoder(64, new byte[] {'\n'})
        .encodeToString(pair.getPrivate().getEncoded());
  }
}
