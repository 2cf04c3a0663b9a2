package dev.postern.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import dev.postern.api.sandbox.Sweeper;
import dev.postern.api.secret.Rotation;
import dev.postern.peer.LocalStack;
import io.quarkus.test.common.QuarkusTestResource;
import io.restassured.RestAssured;
import io.restassured.response.ValidatableResponse;
import io.restassured.specification.RequestSpecification;
import jakarta.inject.Inject;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a workspace and a node of its own. */
@QuarkusTestResource(Dependencies.class)
@Timeout(120)
public abstract class ApiTest {
  protected static final String BOXES = "/v2/sandboxes/boxes";
  protected static final String SECRETS = "/api/v1/workspaces/current/secrets";

  /** A config that uses the workspace secret KEY, and an opaque value. */
  protected static final String WITH_SECRETS =
      """
      "proxy_config": {"rules": [{"name": "api", "match_hosts": ["api.test"], "headers": [
        {"name": "Authorization", "type": "workspace_secret", "value": "Bearer {KEY}"},
        {"name": "X-Token", "type": "opaque", "value": "opaque-marker"}]}]}
      """;

  /** For requests in parallel. The common pool's threads lack the class loader that they need. */
  protected static final Executor APART =
      task -> {
        Thread thread = Thread.ofVirtual().unstarted(task);
        thread.setContextClassLoader(ApiTest.class.getClassLoader());
        thread.start();
      };

  @Inject DataSource database;
  @Inject Sweeper sweeper;
  @Inject Rotation rotation;

  protected TestNode node;
  protected String key;

  @BeforeEach
  void arrive() throws IOException {
    key = newWorkspace();
    node = new TestNode();
  }

  @AfterEach
  void leave() {
    node.close();
    sql("truncate sandbox, stored_config, spare_binding, secret_change");
    sql("delete from node");
  }

  /** Returns its key. */
  protected String newWorkspace() {
    String id = UUID.randomUUID().toString();
    sql(
        """
        insert into workspace values ('%s', '%<s');
        insert into api_key values (gen_random_uuid(), '%<s', encode(sha256('key-%<s'), 'hex'))
        """
            .formatted(id));
    return "key-" + id;
  }

  protected RequestSpecification api() {
    return RestAssured.given().header("x-api-key", key).contentType("application/json");
  }

  protected static RequestSpecification operator() {
    return RestAssured.given()
        .auth()
        .oauth2(Dependencies.OPERATOR_KEY)
        .contentType("application/json");
  }

  /** Sends an object with these fields. */
  protected ValidatableResponse create(String fields) {
    return api().body("{" + fields + "}").post(BOXES).then();
  }

  /** Sends this {@code proxy_config}. */
  protected ValidatableResponse patch(String sandbox, String config) {
    return api().body("{\"proxy_config\": " + config + "}").patch(BOXES + "/" + sandbox).then();
  }

  /** Returns the id. */
  protected String created(String fields) {
    return create(fields).statusCode(201).extract().path("id");
  }

  protected ValidatableResponse store(String name, String value) {
    return api().body(List.of(Map.of("key", name, "value", value))).post(SECRETS).then();
  }

  protected String statusOf(String sandbox) {
    return api()
        .get(BOXES + "/" + sandbox + "/status")
        .then()
        .statusCode(200)
        .extract()
        .path("status");
  }

  protected static void assertError(ValidatableResponse response, int status, String words) {
    response.statusCode(status).body("detail.message", containsString(words));
  }

  protected static void assertInvalid(ValidatableResponse response, String words, Object... loc) {
    response
        .statusCode(422)
        .body("detail[0].type", equalTo("value_error"))
        .body("detail[0].loc", equalTo(List.of(loc)))
        .body("detail[0].msg", containsString(words));
  }

  /** Polls until the condition holds, or the test's time is up. */
  protected static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      LockSupport.parkNanos(10_000_000);
      assertThat(Thread.currentThread().isInterrupted()).as("gave up waiting").isFalse();
    }
  }

  /** Lets every grace period pass, and sweeps. */
  protected void sweep() {
    sql("update sandbox set due_at = due_at - interval '1 day'");
    sql("update secret_change set due_at = due_at - interval '1 day'");
    sql("update spare_binding set due_at = due_at - interval '1 day'");
    sweeper.sweep();
    rotation.finishAbandoned();
  }

  protected void assertNothingIsLeft() {
    assertThat(sql("select count(*) from sandbox")).isEqualTo("0");
    assertThat(node.held).isEmpty();
  }

  /** The ids of the sandboxes that have an entry in Vault, as JSON. */
  protected static String boundSandboxes() {
    return LocalStack.vault("list -format=json postern/metadata/bindings || [ $? = 2 ]");
  }

  /** Returns the first value of the first row, if the statement gives rows. */
  protected String sql(String text) {
    try (var connection = database.getConnection();
        var statement = connection.createStatement()) {
      return statement.execute(text) && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : null;
    } catch (SQLException e) {
      throw new AssertionError(text, e);
    }
  }
}
