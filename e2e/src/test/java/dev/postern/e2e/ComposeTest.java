package dev.postern.e2e;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Compose file, on a Docker engine of the test's own. */
@Tag("platform")
class ComposeTest {
  private static final Platform docker = new Platform();
  private static Api api;

  @BeforeAll
  static void upWithNoImageYet() {
    docker.sh(
        """
        shield_machine
        start_docker --default-address-pool=base=192.0.2.0/24,size=28
        compose config --images | sort -u | xargs docker image rm >/dev/null
        compose --progress=quiet up --wait
        """);
    api = docker.apiFrom(docker.sh("compose logs --no-log-prefix welcome"));
  }

  @AfterAll
  static void end() {
    docker.sh("compose logs >\"$LOGS/compose.log\"; compose down --volumes; stop_docker");
    docker.close();
  }

  @AfterEach
  void removeBoxes() {
    api.boxes().forEach(Box::delete);
  }

  @Test
  void theSdkWorksAndLimitsHold() {
    docker.assertTheNodeHasWhatItNeeds(api, Map.of());
  }

  @Test
  void dataSurviveDownAndUp() {
    Box box = docker.workingBox(api);

    docker.sh("compose down; compose up --wait");

    docker.assertWorks(box);
    docker.workingBox(api);
  }

  @Test
  void anEarlierImagesSnapshotStaysUntilItsLastBoxIsGone() {
    Box box = docker.workingBox(api);
    // As if an earlier image had brought the snapshot that the box is on.
    docker.sh(
        """
        compose stop proxy-node
        compose run --rm --no-deps --entrypoint sh proxy-node -ec '
          cd /var/lib/postern/snapshot; mv "$(readlink rootfs)" earlier; touch earlier/old
          ln -sfn "$PWD/earlier" ../node/sandboxes/%s/snapshot'
        compose up --wait
        """
            .formatted(box.id()));

    box.run("test -e /old").output();
    docker.workingBox(api).run("test ! -e /old").output();

    box.delete();
    assertThat(
            docker.sh(
                "compose restart proxy-node; compose up --wait; compose exec proxy-node ls /var/lib/postern/snapshot"))
        .contains("rootfs")
        .doesNotContain("earlier");
  }

  @Test
  void vaultIsUnsealedAfterACrashToo() {
    docker.sh("compose kill vault; docker start postern-vault-1");

    await().atMost(1, MINUTES).ignoreExceptions().untilAsserted(() -> api.get(Api.SECRETS).ok());
  }

  @Test
  void sandboxesOutliveTheNodesProcess() {
    Box box = docker.workingBox(api);
    String pid =
        box.run("setsid --fork sleep infinity &>/dev/null; sleep 0.2; pgrep -x sleep").output();

    docker.sh(
        """
        node=$(docker top postern-proxy-node-1 -eo pid,comm | awk '$2 ~ /^(java|proxy-node)$/ {print $1}')
        kill -KILL "$node"
        """);

    await().atMost(1, MINUTES).untilAsserted(() -> docker.assertWorks(box));
    assertThat(box.run("pgrep -x sleep").output()).isEqualTo(pid);
  }

  @Test
  void theApiAndTheSecretsServiceAreNotRootAndCannotWriteTheirImage() {
    for (String service : List.of("sandbox-api", "secrets-service")) {
      assertThat(
              docker.sh(
                  "compose exec " + service + " sh -c 'id -u; touch /var/tmp/x 2>&1 || true'"))
          .startsWith("65534")
          .contains("Read-only file system");
    }
  }

  @Test
  void anotherInstallationSharesNoKeyOrPassword() {
    String digests =
        "run --rm setup sh -c 'cd /credentials; cat keys/* */password; sha256sum */*.key'";

    List<String> ours = docker.sh("compose " + digests).lines().toList();
    List<String> theirs =
        docker
            .sh(
                "compose -p other run --rm setup; compose -p other "
                    + digests
                    + "; compose -p other down --volumes")
            .lines()
            .toList();

    assertThat(theirs).hasSize(9).hasSameSizeAs(ours).doesNotContainAnyElementsOf(ours);
  }

  @Test
  void aCertificateNearItsEndIsRenewedWhenTheEngineStartsTheRenewalAgain() {
    String inRenewal =
        "compose exec -T -w /credentials renewal openssl x509 -in sandbox-api/tls.crt ";
    docker.sh(
        inRenewal + "-CA ca/ca.crt -CAkey ca/ca.key -set_serial 1 -days 30 -out sandbox-api/short");
    docker.sh("compose exec -T -w /credentials/sandbox-api renewal mv short tls.crt");

    docker.sh("docker restart postern-renewal-1");

    await()
        .untilAsserted(() ->
            assertThat(docker.sh(inRenewal + "-noout -checkend 31000000 || true"))
                .contains("will not expire"));
  }

  @Test
  void aWrongSettingEndsTheNodesContainer() {
    String run =
        "compose run --rm --no-deps --volume /var/lib/postern -e POSTERN_MAX_SANDBOXES=many proxy-node";

    assertThat(docker.sh(run + " 2>&1 || echo status $?"))
        .contains("POSTERN_MAX_SANDBOXES")
        .endsWith("status 1");
  }
}
