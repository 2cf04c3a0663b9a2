package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator meets on installing a release, or on going back to an older one. */
@Tag("full")
class ReleaseTest extends EndToEnd {
  @Test
  void theArchiveRunsTheDemoAndAStackAwayFromTheCheckout(@TempDir Path dir) {
    String script =
        """
        "$0/deploy/package" "$1" >/dev/null
        cd "$1"; tar -xzf postern-*.tar.gz; rm postern-*.tar.gz
        if grep -rlF "$0" . || find . -name '*.java' -o -name pom.xml | grep .; then exit 1; fi
        exec unshare --mount bash -ec 'mount -t tmpfs none "$0"; postern-*/bin/postern-stack demo' "$0"
        """;

    Result demo = Host.run("bash", "-ec", script, Stack.CHECKOUT.toString(), dir.toString());

    assertThat(demo.output()).contains("Authorization: Bearer sk-demo-", "5. ");
  }

  @Test
  void aDatabaseFromANewerReleaseIsRefusedAndLeftAsItIs() {
    String newer =
        "insert into flyway_schema_history values (999, '999', 'newer', 'SQL', 'V999__newer.sql', 1, 'postern', now(), 1, true)";
    stack.kill("sandbox-api");
    stack.query(newer);
    String history = "select * from flyway_schema_history";
    var before = stack.query(history);
    try {
      assertThat(stack.command("up").stderr())
          .contains("sandbox-api ended before it was ready", "999");
      assertThat(stack.query(history)).isEqualTo(before);
    } finally {
      stack.query("delete from flyway_schema_history where version = '999'");
      stack.up();
    }
  }
}
