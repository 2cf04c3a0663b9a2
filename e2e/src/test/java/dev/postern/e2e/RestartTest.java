package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Boxes, their files and their secrets outlive the services. */
class RestartTest extends EndToEnd {
  private final String secret = newSecret();
  private final Origin origin = internet.https("api.test");
  private final Box box = api.boxAuthorizedFor("api.test", secret);

  @BeforeEach
  void doSomeWork() {
    box.run("echo kept > /root/work").output();
  }

  @Test
  void downEndsEveryProcessAndUpBringsEverythingBack() {
    api.putSecret("KEPT", newSecret());
    box.run("setsid --fork sleep infinity &> /dev/null").output();
    assertThat(programs()).contains("sleep", "postgres", "vault");

    stack.down();
    // What remains is this JVM and its init.
    assertThat(programs()).containsExactlyInAnyOrder("catatonit", "java", "ps");
    stack.up();

    assertThat(stack.api()).isEqualTo(api);
    assertThat(api.get(Api.SECRETS).body()).contains("KEPT");
    assertEverythingWorks();
  }

  private void assertEverythingWorks() {
    assertThat(box.status()).isEqualTo("ready");
    assertThat(box.run("cat /root/work").output()).isEqualTo("kept");
    box.run("curl https://api.test").output();
    assertThat(origin.onlyRequest().header("Authorization")).isEqualTo(secret);
    api.boxAuthorizedFor("api.test", newSecret()).run("true").output();
  }

  private static List<String> programs() {
    return Host.run("ps", "-e", "-o", "comm=").output().lines().toList();
  }
}
