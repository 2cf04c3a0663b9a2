package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A sandbox sees nothing of its node or its neighbours. */
class IsolationTest extends EndToEnd {
  private static final int CURL_COULD_NOT_CONNECT = 7;

  private final Box box = api.box();

  @Test
  void theNodesFilesAreNotThere() {
    for (Path file : new Path[] {stack.home(), Stack.CHECKOUT.resolve("pom.xml")}) {
      assertThat(file).exists();
      assertThat(box.run("ls '" + file + "'").stderr()).contains("No such file");
    }
  }

  @Test
  void theNodesProcessesAreNotThere() {
    assertThat(box.run("ps -e -o comm=").output().lines())
        .contains("ps")
        .doesNotContain("java", "postgres", "vault", "runc");
  }

  @Test
  void theNodesPortsAreNotThere() {
    for (String service : Stack.SERVICES) {
      String connect = "exec 3<>/dev/tcp/127.0.0.1/" + stack.port(service);
      Host.run("bash", "-c", connect).output();
      assertThat(box.run(connect).stderr()).as(service).contains("Connection refused");
    }
  }

  @Test
  void theNodesNetworkIsNotShared() {
    String network = "readlink /proc/self/ns/net";

    assertThat(box.run(network).output()).isNotEqualTo(Host.run("sh", "-c", network).output());
  }

  @Test
  void aSharedFolderCanBeReadButNotWritten() {
    Path file = Host.write(world.shared().resolve("notes"), "from the node");

    assertThat(box.run("cat " + file).output()).isEqualTo("from the node");
    assertThat(box.run("echo changed > " + file).stderr()).contains("Read-only file system");
  }

  @Test
  void aNeighboursFilesAreNotThere() {
    box.run("touch /root/mine /tmp/mine /dev/shm/mine && rm /usr/bin/git").output();

    assertThat(api.box().run("ls /root/mine /tmp/mine /dev/shm/mine /usr/bin/git").stdout())
        .isEqualTo("/usr/bin/git\n");
  }

  @Test
  void aNeighboursServerCanBeNeitherSeenNorReached() {
    box.run("setsid --fork python3 -m http.server --bind 127.0.0.1 8000 &> /dev/null").output();
    box.run("curl --fail --retry 20 --retry-connrefused --retry-delay 1 127.0.0.1:8000").output();
    Box neighbour = api.box();

    assertThat(box.run("ps -e -o comm=").output()).contains("python3");
    assertThat(neighbour.run("ps -e -o comm=").output()).doesNotContain("python3");
    assertThat(neighbour.run("curl 127.0.0.1:8000").exitCode()).isEqualTo(CURL_COULD_NOT_CONNECT);
  }

  @Test
  void aNeighboursCredentialIsNotLent() {
    Origin origin = internet.https("api.test");
    String first = newSecret();
    String second = newSecret();

    api.boxAuthorizedFor("api.test", first).run("curl https://api.test").output();
    api.boxAuthorizedFor("api.test", second).run("curl https://api.test").output();
    box.run("curl https://api.test").output();

    assertThat(origin.requests())
        .map(request -> request.header("Authorization"))
        .containsExactly(first, second, null);
  }
}
