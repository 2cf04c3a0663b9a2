package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the Compose file and the chart ask for, read by their own tools. Nothing is started. */
class DeployFilesTest {
  private static final Path TOOLS = World.TOOLS.resolve("envs/deploy/bin");
  private static final String CHART = Stack.CHECKOUT + "/deploy/helm/postern";
  private static final String PRODUCTION =
      "postgres.host=db.test,postgres.passwordSecret=db,postgres.caSecret=ca,"
          + "vault.url=https://vault.test,ingress.host=Postern.test,ingress.tlsSecret=tls";

  private final JsonNode compose =
      parse(
              Host.run(
                  TOOLS + "/docker-compose",
                  "--file",
                  Stack.CHECKOUT + "/deploy/compose.yaml",
                  "config"))
          .getFirst();

  @Test
  void composePublishesOnlyTheApiAndOnlyOnLoopback() {
    assertThat(compose.findValues("ports"))
        .containsExactly(compose.at("/services/sandbox-api/ports"));
    assertThat(compose.findValuesAsText("host_ip")).containsExactly("127.0.0.1");
  }

  @Test
  void onlyTheNodeHasPrivilegesAndTheSameOnBothPlatforms() {
    List<JsonNode> chart = render("");
    JsonNode capabilities = compose.at("/services/proxy-node/cap_add");

    assertThat(compose.findValues("cap_add")).containsExactly(capabilities);
    assertThat(compose.findValues("privileged")).isEmpty();
    assertThat(compose.get("services")).allMatch(service -> service.get("read_only").asBoolean());
    assertThat(chart).flatMap(object -> object.findValues("add")).containsExactly(capabilities);
    assertThat(chart)
        .flatMap(object -> object.findValues("containers"))
        .hasSize(7)
        .allMatch(
            containers -> containers.at("/0/securityContext/readOnlyRootFilesystem").asBoolean())
        .allMatch(containers -> containers.at("/0/resources").has("requests"));
    assertThat(chart).flatMap(object -> object.findValues("runAsNonRoot")).hasSize(6);
    assertThat(
            find(chart, "StatefulSet", "proxy-node")
                .findValuesAsText("automountServiceAccountToken"))
        .containsExactly("false");
    for (JsonNode capability : capabilities) {
      assertThat(Host.read(Stack.CHECKOUT.resolve("docs/deploy.md")))
          .contains("`" + capability.asText() + "`");
    }
  }

  @Test
  void theImagesHaveTheProjectsVersion() {
    String version =
        Host.read(Stack.CHECKOUT.resolve("pom.xml")).replaceAll("(?s).*?<version>(.*?)<.*", "$1");
    var images = new ArrayList<>(compose.get("services").findValuesAsText("image"));
    render("").forEach(object -> images.addAll(object.findValuesAsText("image")));

    assertThat(images).hasSize(15).allMatch(image -> image.endsWith(":" + version));
  }

  @Test
  void theChartLintsAndHoldsNoSecret() {
    Host.run(TOOLS + "/helm", "lint", "--strict", CHART).output();

    assertThat(render(""))
        .map(object -> object.get("kind").asText())
        .doesNotContain("Secret", "Ingress");
  }

  @Test
  void withTheOperatorsServersTheChartBringsNoneAndVerifiesTheirs() {
    List<JsonNode> chart = render(PRODUCTION);

    assertThat(chart)
        .map(object -> object.at("/metadata/name").asText())
        .doesNotContain("p-postgres", "p-vault");
    assertThat(find(chart, "Deployment", "sandbox-api").findValuesAsText("value"))
        .contains(
            "https://postern.test",
            "jdbc:postgresql://db.test:5432/postern?sslmode=verify-full&sslrootcert=/run/postgres-ca/ca.crt");
    assertThat(find(chart, "Ingress", "sandbox-api").at("/spec/tls/0/secretName").asText())
        .isEqualTo("tls");
  }

  @Test
  void aNodeMayCallTheInternetButNotTheCluster() {
    JsonNode policy =
        find(
            render("node.internalCidrs={192.0.2.0/24,2001:db8::/32}"),
            "NetworkPolicy",
            "proxy-node");

    assertThat(policy.findValues("except"))
        .map(JsonNode::toString)
        .satisfiesExactly(
            ipv4 -> assertThat(ipv4).contains("10.0.0.0/8", "192.0.2.0/24").doesNotContain(":"),
            ipv6 -> assertThat(ipv6).contains("fc00::/7", "2001:db8::/32").doesNotContain("."));
  }

  @ParameterizedTest
  @CsvSource({
    "api.replica=3, replica",
    "vault.url=http://vault.test, /vault/url",
    "postgres.host=db.test, postgres.passwordSecret",
    "ingress.host=postern.test, ingress.tlsSecret",
    "node.env.POSTERN_INTERNAL_CIDRS=192.0.2.0/24, node.internalCidrs"
  })
  void aWrongValueIsNamed(String value, String named) {
    Result result = template(value);

    assertThat(result.exitCode()).isNotZero();
    assertThat(result.stderr()).contains(named);
  }

  private static JsonNode find(List<JsonNode> chart, String kind, String component) {
    return chart.stream()
        .filter(object -> object.get("kind").asText().equals(kind))
        .filter(object -> object.at("/metadata/name").asText().equals("p-" + component))
        .findFirst()
        .orElseThrow();
  }

  private static List<JsonNode> render(String values) {
    return parse(template(values));
  }

  private static Result template(String values) {
    return Host.run(TOOLS + "/helm", "template", "p", CHART, "--set", values);
  }

  private static List<JsonNode> parse(Result yaml) {
    return Unchecked.get(() ->
        new YAMLMapper().readerFor(JsonNode.class).<JsonNode>readValues(yaml.output()).readAll());
  }
}
