package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A failed create, like a delete, leaves no row, Vault entry, file, mount or process. */
class NothingLeftBehindTest extends EndToEnd {
  private static final String REQUEST =
      """
      {"name": "doomed", "timeout": %d, "proxy_config": {"rules": [{
        "name": "api", "match_hosts": ["api.test"], "headers": [
          {"name": "X-Opaque", "type": "opaque", "value": "kept in Vault"},
          {"name": "X-Stored", "type": "workspace_secret", "value": "{%s}"}]}]}}
      """;

  NothingLeftBehindTest() {
    api.putSecret("STORED", newSecret());
  }

  @Test
  void afterADelete() {
    Traces before = Traces.of(stack);
    Box box = api.create(REQUEST.formatted(30, "STORED"));
    assertThat(before.added())
        .map(trace -> trace.split(" ", -1)[0])
        .contains("row", "vault", "file", "mount", "process");

    box.delete();

    before.assertNoneAdded();
  }

  @Test
  void whenASecretIsMissing() {
    Traces before = Traces.of(stack);

    Api.Reply reply = api.send("POST", Api.BOXES, REQUEST.formatted(30, "NEVER_STORED"));

    assertThat(reply.status()).isEqualTo(422);
    assertThat(reply.body()).contains("NEVER_STORED");
    before.assertNoneAdded();
  }

  @Test
  void whenTheNameIsTaken() {
    Box first = api.create("{\"name\": \"doomed\"}");
    Traces before = Traces.of(stack);

    Api.Reply reply = api.send("POST", Api.BOXES, REQUEST.formatted(30, "STORED"));

    assertThat(reply.status()).isEqualTo(409);
    before.assertNoneAdded();
    assertThat(first.run("echo unharmed").output()).isEqualTo("unharmed");
  }

  @Test
  @Tag("full")
  void whenTheNodeAnswersTooLate() {
    Traces before = Traces.of(stack);

    stack.signal("proxy-node", "STOP");
    try {
      assertThat(api.send("POST", Api.BOXES, REQUEST.formatted(1, "STORED")).status())
          .isEqualTo(408);
    } finally {
      stack.signal("proxy-node", "CONT");
    }

    before.assertNoneAdded();
  }
}
