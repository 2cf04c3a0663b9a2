package dev.postern.node.snapshot.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import dev.postern.node.Fuzz;
import dev.postern.node.Web;
import dev.postern.node.snapshot.Room;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.proto.SnapshotSpec;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * A registry's replies, in turn. Each is a status, a header's value and a body, on three lines. In
 * a body, {@code NEXT} stands for the digest of the next one.
 */
public final class RegistryFuzzer {
  private static final String LOGIN = "Basic cmVhbDpwYXNzd29yZA==";
  private static final SnapshotSpec.Image IMAGE =
      SnapshotSpec.Image.newBuilder()
          .setRegistry("images.corp.test")
          .setRepository("app")
          .setVersion("1")
          .build();

  /** Less than a tar header, so that no entry is ever unpacked. */
  private static final int MAX_BODY_BYTES = 511;

  private RegistryFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Iterator<Web.Reply> replies = replies(input).iterator();
    Web web =
        (origin, target, headers) -> {
          assertThat(target).matches("/[!-~]*");
          assertThat(headers.getOrDefault("Authorization", "")).matches("[ -~]*");
          if (headers.containsValue(LOGIN)) {
            assertThat("." + origin.host()).endsWith(".corp.test");
          }
          if (!replies.hasNext()) {
            throw new IOException("the registry has gone");
          }
          return replies.next();
        };
    Path root = Fuzz.folder();
    try {
      new Pull(web, IMAGE, Optional.of(Secret.of(LOGIN))).into(root, new Room(root, 1 << 20));
    } catch (IOException | InvalidInput e) {
      assertThat(e.getMessage()).doesNotContain(LOGIN);
    }
  }

  private static List<Web.Reply> replies(byte[] input) {
    var replies = new ArrayList<Web.Reply>();
    byte[] body = {};
    for (String field : Fuzz.fields(input, 8).reversed()) {
      String[] lines = (Fuzz.text(field) + "\n\n").split("\n", 3);
      body = lines[2].strip().replace("NEXT", Digest.of(body).text()).getBytes(UTF_8);
      String value = CharMatcher.javaIsoControl().removeFrom(lines[1]).strip();
      HttpHeaders headers =
          new DefaultHttpHeaders().set("Location", value).set("WWW-Authenticate", value);
      int status = lines[0].matches("\\d{3}") ? Integer.parseInt(lines[0]) : 200;
      replies.addFirst(
          new Web.Reply(status, headers, new ByteArrayInputStream(body, 0, MAX_BODY_BYTES)));
    }
    return replies;
  }
}
