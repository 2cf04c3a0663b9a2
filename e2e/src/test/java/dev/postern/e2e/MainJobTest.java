package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A sandbox calls an API with a key that it never holds. */
class MainJobTest extends EndToEnd {
  private final String key = newSecret();

  @BeforeEach
  void storeTheKey() {
    api.putSecret("OPENAI_API_KEY", key);
  }

  @Test
  void curlWithNoFlagReachesTheOriginWithTheRealKey() {
    Origin openai = internet.https("api.openai.com");
    Box box = api.create(Examples.request("single-api"));

    assertThat(box.run("curl https://api.openai.com/v1/models").output()).isEqualTo("ok");

    assertThat(openai.onlyRequest().uri()).isEqualTo("/v1/models");
    assertThat(openai.onlyRequest().header("Authorization")).isEqualTo("Bearer " + key);
    assertThat(box.run("env").output()).doesNotContainIgnoringCase("_proxy=");
  }

  @Test
  void eachOfSeveralApisGetsItsOwnKeyAndNoOther() {
    String anthropicKey = newSecret();
    String githubToken = newSecret();
    api.putSecret("ANTHROPIC_API_KEY", anthropicKey);
    api.putSecret("GITHUB_TOKEN", githubToken);
    Origin openai = internet.https("api.openai.com");
    Origin anthropic = internet.https("api.anthropic.com");
    Origin github = internet.https("api.github.com");
    Origin unrelated = internet.https("example.com");

    api.create(Examples.request("multiple-apis"))
        .run(
            """
            curl --fail-early https://api.openai.com/v1/models https://example.com/ \
              https://api.anthropic.com/v1/messages https://api.github.com/{repos/a/b,user,gists}
            """)
        .output();

    assertThat(openai.onlyRequest().header("Authorization")).isEqualTo("Bearer " + key);
    assertThat(openai.onlyRequest().header("x-api-key")).isNull();
    assertThat(anthropic.onlyRequest().header("x-api-key")).isEqualTo(anthropicKey);
    assertThat(anthropic.onlyRequest().header("anthropic-version")).isEqualTo("2023-06-01");
    assertThat(anthropic.onlyRequest().header("Authorization")).isNull();
    assertThat(unrelated.onlyRequest().header("Authorization")).isNull();
    assertThat(github.requests())
        .map(request -> request.header("Authorization"))
        .containsExactly("Bearer " + githubToken, "Bearer " + githubToken, null);
  }

  @Test
  void theKeyIsNowhereInTheBox() {
    Box box = boxThatUsedTheKey();
    // The brackets keep the search from finding its own command line.
    String search =
        """
        grep -rlsa -D skip --exclude-dir={proc,sys,dev} -e '[s]%s' / /proc/[0-9]*/{environ,cmdline}
        """
            .formatted(key.substring(1));

    box.run("echo " + key + " > /root/planted").output(); // to show that the search can find it

    assertThat(box.run(search).stdout()).isEqualTo("/root/planted\n");
  }

  @Test
  void theKeyIsInNoReplyLogDatabaseRowOrFileOfTheStack() {
    Box box = boxThatUsedTheKey();
    String inBytea = HexFormat.of().formatHex(key.getBytes(UTF_8));

    assertThat(api.get(box.path()).body()).contains("{OPENAI_API_KEY}").doesNotContain(key);
    assertThat(api.get(Api.SECRETS).body()).contains("OPENAI_API_KEY").doesNotContain(key);
    assertThat(stack.dumpDatabase()).contains(box.id()).doesNotContain(key, inBytea, api.key());
    assertThat(filesOfTheStackWith(key)).isEmpty();

    box.run("echo " + key + " > /root/planted").output();
    assertThat(filesOfTheStackWith(key)).endsWith("/root/planted\n");
  }

  private Box boxThatUsedTheKey() {
    Origin openai = internet.https("api.openai.com");
    Box box = api.create(Examples.request("single-api"));
    box.run("curl --verbose https://api.openai.com/v1/models &> /root/transcript").output();
    assertThat(openai.onlyRequest().header("Authorization")).contains(key);
    return box;
  }

  /** Searches the logs, the node's disk, and PostgreSQL's and Vault's files. */
  private static String filesOfTheStackWith(String text) {
    return Host.run("grep", "-rlaF", "-D", "skip", text, stack.home().toString()).stdout();
  }
}
