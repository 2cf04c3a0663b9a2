package dev.postern.api.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.postern.api.Fuzz;
import dev.postern.api.http.ApiError;
import dev.postern.api.proxyconfig.ProxyConfig;
import dev.postern.api.proxyconfig.Submission;
import dev.postern.api.snapshot.Snapshots;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/** The body that creates a box, with its {@code proxy_config}. {@code RSA_KEY} stands for a key. */
public final class BoxFuzzer {
  private static final String OPAQUE = "\"type\":\"opaque\",\"value\":\"marker\"";
  private static final Snapshots.Base SNAPSHOT =
      new Snapshots.Base(UUID.randomUUID(), 1 << 30, Map.of(), RunConfig.of(Map.of()));
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
  private static String key;

  private BoxFuzzer() {}

  public static void fuzzerInitialize() throws GeneralSecurityException {
    var keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(2_048);
    key = Base64.getEncoder().encodeToString(keys.generateKeyPair().getPrivate().getEncoded());
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    String body = new String(input, ISO_8859_1).replace("RSA_KEY", key);
    String shown;
    try {
      ProxyConfig config =
          CreateRequest.read(Fuzz.json(body.getBytes(ISO_8859_1)), SNAPSHOT).proxy().config();
      shown = config + " " + config.compile("binding");
      checkSentBack(config);
    } catch (ApiError e) {
      shown = e.getMessage();
    }
    if (!body.replace(OPAQUE, "").contains("marker")) {
      assertThat(shown).doesNotContain("marker");
    }
  }

  /**
   * A client may send back what it read, and the node reads the same text with the same parsers.
   */
  private static void checkSentBack(ProxyConfig config) throws IOException {
    byte[] returned = JSON.writeValueAsBytes(Map.of("proxy_config", config));
    try {
      Submission again = Submission.read(Fuzz.json(returned));
      again.checkKeptValues(config);
      assertThat(again.config()).isEqualTo(config);
    } catch (ApiError e) {
      throw new AssertionError("what was stored is refused", e);
    }
  }
}
