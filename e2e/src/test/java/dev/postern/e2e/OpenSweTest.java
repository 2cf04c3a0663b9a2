package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Open SWE's sequence of calls works, on a Debian image and with a token that keeps changing. */
class OpenSweTest extends SnapshotCalls {
  private final List<String> tokens = List.of(newSecret(), newSecret(), newSecret());

  @Test
  void aThreadClonesPushesAndOpensATerminal(@TempDir Path root) throws IOException {
    String repository = root.resolve("langchain-ai/langchain.git").toString();
    Host.run("git", "init", "--bare", "--initial-branch=main", repository).output();
    List<String> basic = tokens.stream().map(OpenSweTest::basic).toList();
    Origin github =
        internet
            .https("github.com")
            .answer(new Demanding("Authorization", basic, new GitBackend(root)));
    internet
        .https("api.github.com")
        .answer(
            Demanding.authorization(
                "Bearer " + tokens.getFirst(),
                request -> request.response().end(GitHubExampleTest.REPOSITORY)));
    registry.push("open-swe", "latest", NO_SETTINGS, debian(root.resolve("layer.tar")));
    registry.serve("public.test", "");

    Clients.python(
        "open_swe.py",
        Map.of(
            "IMAGE", "public.test/open-swe",
            "GH", TestTools.PREFIX.resolve("bin/gh").toString(),
            "FIRST_TOKEN", tokens.get(0),
            "SECOND_TOKEN", tokens.get(1),
            "THIRD_TOKEN", tokens.get(2)));

    assertThat(Host.run("git", "-C", repository, "log", "--format=%an: %s", "main").output())
        .isEqualTo("open-swe: Mend");
    assertThat(
            github.requests().stream().map(request -> request.header("Authorization")).distinct())
        .isEqualTo(basic);
  }

  private static String basic(String token) {
    return "Basic "
        + Base64.getEncoder().encodeToString(("x-access-token:" + token).getBytes(UTF_8));
  }

  /** The default snapshot's files, less large parts that the sequence doesn't use. */
  private static ImageLayer.Blob debian(Path tar) throws IOException {
    Path files = World.TOOLS.resolveSibling("snapshot/rootfs");
    Host.run(
            "tar",
            "-cf",
            tar.toString(),
            "-C",
            files.toString(),
            "--exclude=python3*",
            "--exclude=perl*",
            "--exclude=./var/lib",
            ".")
        .output();
    return new ImageLayer.Blob(ImageLayer.TYPE, Files.readAllBytes(tar));
  }
}
