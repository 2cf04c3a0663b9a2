package dev.postern.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.secrets.signing.SigningKeys;
import dev.postern.secrets.vault.Documents;
import dev.postern.secrets.vault.Expiry;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.util.Map;
import org.junit.jupiter.api.Test;

@QuarkusTest
class SigningKeysTest extends ServiceTest {
  @Inject Documents documents;

  @Test
  void everyReplicaHasTheSameKey() {
    assertThat(new SigningKeys(documents).current().publicKey())
        .isEqualTo(new SigningKeys(documents).current().publicKey());
  }

  @Test
  void aReplicaThatLosesTheRaceToCreateTakesTheWinnersDocument() {
    Map<String, String> winner = Map.of("by", "winner");
    Map<String, String> got =
        documents.readOrCreate(
            "raced",
            () -> {
              documents.write("raced", winner, new Expiry(0));
              return Map.of("by", "loser");
            });
    assertThat(got).isEqualTo(winner);
    assertThat(documents.read("raced")).contains(winner);
  }
}
