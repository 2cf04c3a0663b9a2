package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The chart, with two replicas of each service and two nodes, on a cluster of the test's own. */
@Tag("platform")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KubernetesTest {
  private static final String PUBLIC_URL = "https://localhost:8443";
  private static final Platform cluster = new Platform();
  private static final Map<String, String> TRUST =
      Map.of("NODE_EXTRA_CA_CERTS", cluster.dir + "/internet-ca.pem");

  /** Through nginx, and straight to the Service. */
  private static Api outside;

  private static Api api;

  @BeforeAll
  static void install() {
    cluster.sh("shield_machine; start_cluster");
    outside =
        cluster.apiFrom(
            cluster.sh("install_chart postern --set node.replicas=2,publicUrl=" + PUBLIC_URL));
    api = new Api("http://" + serviceOf("postern"), outside.key());

    TestCa.Identity identity = cluster.internet.ca().issue("localhost");
    Host.write(cluster.dir.resolve("tls.crt"), identity.certificatePem());
    Host.write(cluster.dir.resolve("tls.key"), identity.keyPem());
    Host.write(
        cluster.dir.resolve("location.conf"),
        Manual.example("deploy", "A reverse proxy", "nginx")
            .replace("127.0.0.1:7400", serviceOf("postern")));
    cluster.sh("start_nginx");
  }

  @AfterAll
  static void end() {
    cluster.sh("stop_cluster");
    cluster.close();
  }

  @BeforeEach
  void removeBoxes() {
    api.boxes().forEach(Box::delete);
  }

  @Test
  @Order(1)
  void replicasThatStartedTogetherMigratedOnceAndNoneCrashed() {
    assertThat(cluster.sh("kubectl logs --tail=-1 -l app.kubernetes.io/component=sandbox-api"))
        .containsOnlyOnce("1 - schema");
    assertThat(cluster.sh("kubectl get pods -o jsonpath='{..restartCount}'"))
        .isEqualTo("0 0 0 0 0 0 0 0");
  }

  @Test
  void theSdkWorksThroughATlsReverseProxy() {
    cluster.assertTheNodeHasWhatItNeeds(outside, TRUST);
  }

  @Test
  void theWeeklyJobRenewsACertificateThatIsNearItsEnd() {
    String certificate =
        "kubectl get secret postern-vault -o jsonpath='{.data.tls\\.crt}' | base64 -d";
    cluster.sh(
        """
        key() { kubectl get secret postern-ca -o jsonpath="{.data.ca\\.$1}" | base64 -d; }
        short=$(%s | openssl x509 -CA <(key crt) -CAkey <(key key) -set_serial 1 -days 30 | base64 -w0)
        kubectl patch secret postern-vault -p '{"data": {"tls.crt": "'"$short"'"}}'
        kubectl create job renewal --from=cronjob/postern-renewal
        kubectl wait --for=condition=complete --timeout=2m job/renewal
        kubectl delete job renewal
        """
            .formatted(certificate));

    assertThat(cluster.sh(certificate + " | openssl x509 -noout -checkend 31000000"))
        .contains("will not expire");
  }

  @Test
  void aSandboxReachesNothingOfTheCluster() {
    String pod =
        cluster.sh(
            "kubectl get pod -l app.kubernetes.io/component=sandbox-api -o jsonpath='{.items[0].status.podIP}'");
    List<String> targets =
        List.of(
            "kubernetes.default.svc.cluster.local:443",
            "postern-sandbox-api.default.svc.cluster.local:7400",
            "198.51.100.1:443",
            serviceOf("postern"),
            pod + ":7400");
    Box box = cluster.workingBox(api);
    box.patch(JsonObject.of("access_control", JsonObject.of("allow_list", targets)).encode()).ok();

    targets.forEach(target ->
        box.run("curl -ks -m 20 " + (target.endsWith(":443") ? "https://" : "http://") + target));

    await()
        .untilAsserted(() ->
            assertThat(box.events("decision=deny"))
                .map(event -> event.getString("reason"))
                .hasSameSizeAs(targets)
                .containsOnly("address_guarded"));
    assertThat(box.run("ls /run/secrets /run/postern").stderr().lines()).hasSize(2);
    assertThat(
            cluster.sh("kubectl exec postern-proxy-node-0 -- sh -c 'ls /run/secrets 2>&1 || true'"))
        .contains("No such file");
  }

  @Test
  void aRollingRestartFailsNoRequest() throws Exception {
    Box box = cluster.workingBox(api);
    var done = new AtomicBoolean();
    List<Runnable> clients =
        List.of(
            () -> api.putSecret("ROTATED", UUID.randomUUID().toString()),
            () -> box.run("sleep 8").output(),
            () -> cluster.workingBox(api).delete());
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var rounds =
          clients.stream().map(client -> threads.submit(() -> repeat(client, done))).toList();
      try {
        var env = new HashMap<>(TRUST);
        env.put(
            "KUBECTL",
            cluster.sh("command -v kubectl")
                + " --kubeconfig=/run/kubeconfig --cache-dir=/run/kube-cache");
        Clients.javaScript(outside, "rolling-restart.js", env);
      } finally {
        done.set(true);
      }
      for (var count : rounds) {
        assertThat(count.get()).isGreaterThan(2);
      }
    }
  }

  @Test
  void replacedNodesKeepTheirBoxesFilesAndAnUpgradeKeepsTheKeys() {
    List<Box> boxes = Stream.generate(() -> cluster.workingBox(api)).limit(2).toList();
    boxes.forEach(box -> box.run("setsid --fork sleep infinity &>/dev/null").output());
    assertThat(sandboxesOnEachNode()).containsExactly(1, 1);

    cluster.sh("install_chart postern --reuse-values --set node.env.POSTERN_MAX_SANDBOXES=100");

    for (Box box : boxes) {
      cluster.assertWorks(box);
      assertThat(box.run("pgrep -x sleep").stdout()).isEmpty();
    }
    assertThat(sandboxesOnEachNode()).containsExactly(1, 1);
  }

  /** The first release's servers stand in for the operator's own, so this comes last. */
  @Test
  @Order(Integer.MAX_VALUE)
  void anotherReleaseRunsOnTheOperatorsServersWithAnIngress() {
    cluster.sh(
        """
        kubectl delete deployments --all
        kubectl delete statefulset postern-proxy-node
        kubectl exec postern-vault-0 -- sh -ec '
          export VAULT_ADDR=http://127.0.0.1:8100 VAULT_TOKEN=$(sed -n "s/^Initial Root Token: //p" /var/lib/postern-keys/init)
          /opt/postern/bootstrap/prepare-vault postern default own-secrets-service'
        kubectl exec postern-postgres-0 -- sh -ec '
          PGPASSWORD=$(cat /run/postern/password) psql -h 127.0.0.1 -U postern -c "drop schema public cascade; create schema public"'
        """);
    String notes =
        cluster.sh(
            """
            install_chart own --set api.replicas=1,secrets.replicas=1,ingress.host=postern.test,ingress.tlsSecret=none \
              --set postgres.host=postern-postgres,postgres.passwordSecret=postern-postgres,postgres.caSecret=postern-postgres \
              --set vault.url=https://postern-vault:8200,vault.caSecret=postern-vault
            """);
    Api own = cluster.apiFrom(notes);

    assertThat(own.endpoint()).isEqualTo("https://postern.test");
    cluster.workingBox(new Api("http://" + serviceOf("own"), own.key()));
  }

  private static int repeat(Runnable client, AtomicBoolean done) {
    int rounds = 0;
    for (; !done.get(); rounds++) {
      client.run();
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    return rounds;
  }

  private static List<Integer> sandboxesOnEachNode() {
    String key =
        cluster.sh(
            "kubectl get secret postern-keys -o jsonpath='{.data.operator-key}' | base64 -d");
    return new JsonArray(new Api(api.endpoint(), key).get("/api/v1/operator/nodes").ok().body())
        .stream().map(node -> ((JsonObject) node).getInteger("sandboxes")).toList();
  }

  private static String serviceOf(String release) {
    return cluster.sh(
        "kubectl get service " + release + "-sandbox-api -o jsonpath='{.spec.clusterIP}:7400'");
  }
}
