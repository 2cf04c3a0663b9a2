package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A token that is patched into a running box serves git and gh, against hosts that demand it. */
class GitHubExampleTest extends EndToEnd {
  private static final int PUSHED_BYTES = 5 << 20;

  /** Answers the REST and GraphQL queries of all the commands below. */
  static final String REPOSITORY =
      """
      {"login": "the-app", "data": {"repository": {
        "name": "langchain", "owner": {"login": "langchain-ai"}, "description": "A private copy",
        "pullRequests": {"totalCount": 1, "nodes": [{"number": 7, "title": "Mend the docs"}]}}}}
      """;

  private final String token = newSecret();
  private final String basic =
      Base64.getEncoder().encodeToString(("x-access-token:" + token).getBytes(UTF_8));
  private final Box box = api.box();
  private final String repository;
  private final GitBackend backend;
  private final Origin github;

  GitHubExampleTest(@TempDir Path root) {
    repository = root.resolve("langchain-ai/langchain.git").toString();
    Host.run("git", "init", "--bare", "--initial-branch=main", repository).output();
    backend = new GitBackend(root);
    github = demanding("github.com", "Basic " + basic, backend);
    demanding("api.github.com", "Bearer " + token, request -> request.response().end(REPOSITORY));
  }

  @Test
  void gitClonesAndPushesOnceTheTokenIsPatchedIn() {
    String clone = "git clone https://github.com/langchain-ai/langchain.git ";
    assertThat(box.run(clone).stderr()).contains("could not read Username");
    int refused = github.requests().size();

    patchInTheToken();
    String commit =
        run(
            """
            %1$s first; cd first
            head -c %2$d /dev/urandom >data; git add data
            git -c user.name=test -c user.email=test@example.com commit --quiet --message=data
            git push origin HEAD:main
            %1$s ../second; cmp data ../second/data
            git rev-parse HEAD
            """
                .formatted(clone, PUSHED_BYTES));

    assertThat(Host.run("git", "-C", repository, "rev-parse", "main").output()).isEqualTo(commit);
    assertThat(backend.pushedSizes())
        .satisfiesExactly(
            probe -> assertThat(probe).isEqualTo(4),
            pack -> assertThat(pack).isGreaterThan(PUSHED_BYTES));
    assertThat(github.requests().stream().skip(refused))
        .map(request -> request.header("Authorization"))
        .containsOnly("Basic " + basic);
  }

  @Test
  void ghWorksWithAPlaceholderOnceTheTokenIsPatchedIn() {
    String whoAmI = "GH_TOKEN=dummy gh api user --jq .login";
    assertThat(box.run(TestTools.script(whoAmI)).stderr()).contains("HTTP 401");

    patchInTheToken();

    assertThat(run(whoAmI)).isEqualTo("the-app");
    assertThat(run("GH_TOKEN=dummy gh repo view langchain-ai/langchain"))
        .contains("A private copy");
    assertThat(run("GH_TOKEN=dummy gh pr list --repo langchain-ai/langchain"))
        .contains("Mend the docs");
    assertThat(run("GH_TOKEN=dummy gh repo clone langchain-ai/langchain; ls -A langchain"))
        .isEqualTo(".git");
  }

  private void patchInTheToken() {
    String request =
        Examples.request("github-patch")
            .replace("{github_token}", token)
            .replace("{basic_auth}", basic);
    assertThat(api.send("PATCH", box.path(), request).ok().body()).doesNotContain(token, basic);
  }

  private String run(String commands) {
    return box.run(TestTools.script(commands)).output();
  }

  private static Origin demanding(String host, String credential, Handler<HttpServerRequest> then) {
    return internet.https(host).answer(Demanding.authorization(credential, then));
  }
}
