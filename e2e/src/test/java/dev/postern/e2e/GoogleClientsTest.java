package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Google's own clients, with default credentials, reach an API that demands the real token. */
@Tag("full")
class GoogleClientsTest extends CloudEndToEnd {
  @RegisterExtension final Servers servers = new Servers(world);

  private final GoogleStandIn google = new GoogleStandIn();
  private final Origin storage = google.api(GoogleStandIn.STORAGE);
  private final Box box = box(GoogleKey.FIRST.rule());

  @ParameterizedTest
  @EnumSource(names = {"GCLOUD", "GOOGLE_NODE", "GOOGLE_JAVA"})
  void aClientListsTheProjectsBuckets(CloudClients client) {
    assertThat(client.run(box, "").output()).contains("reports");

    assertThat(storage.onlyRequest().uri()).contains("project=" + GoogleKey.PROJECT);
    assertThat(google.grants()).hasSize(1);
  }

  @Test
  void soDoesGosLibrary() {
    Path program = world.shared().resolve("google-go");
    String build =
        "GO111MODULE=off GOTOOLCHAIN=local GOPATH=%s/debian/usr/share/gocode go build -o %s %s/google.go"
            .formatted(FULL_TOOLS, program, SOURCES);
    Host.run("bash", "-c", TestTools.script(build)).output();

    assertThat(box.run(program.toString()).output()).contains("reports");
  }

  @Test
  void pythonsLibraryCallsOverGrpc() {
    servers.node(
        "pubsub.googleapis.com", "grpc.js", Map.of("AUTHORIZATION", GoogleStandIn.bearer(1)));

    Result result =
        box.run(
            FULL_TOOLS
                + """
                /bin/python3 - <<'END'
                from google.api_core.grpc_helpers import create_channel
                reply, call = create_channel('pubsub.googleapis.com:443').unary_unary('/Echo/Unary').with_call(b'\\n\\5hello')
                print(reply[2:].decode(), dict(call.trailing_metadata())['x-checksum'])
                END
                """);

    assertThat(result.output()).isEqualTo("hello c0ffee");
  }
}
