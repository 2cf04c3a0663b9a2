package dev.postern.api.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.api.ApiTest;
import dev.postern.peer.LocalStack;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.util.Map;
import org.junit.jupiter.api.Test;

@QuarkusTest
class SpareLoginsTest extends ApiTest {
  @Inject SpareLogins spares;

  @Test
  void aLoginIsSweptOnlyIfNoRegistryNamesIt() {
    String kept = register("kept");
    String orphan = register("orphan");
    assertThat(sql("select count(*) from spare_login")).isEqualTo("0");
    // As a crash leaves it, between the two stores.
    sql("insert into spare_login select id, id, now() from registry");
    sql("delete from registry where name = 'orphan'");

    spares.sweep();

    assertThat(LocalStack.vault("list postern/metadata/registries"))
        .contains(kept)
        .doesNotContain(orphan);
    assertThat(sql("select count(*) from spare_login")).isEqualTo("0");
  }

  private String register(String name) {
    return api()
        .body(Map.of("name", name, "url", "registry.test", "username", "u", "password", "p"))
        .post("/v2/sandboxes/registries")
        .then()
        .statusCode(201)
        .extract()
        .path("id");
  }
}
