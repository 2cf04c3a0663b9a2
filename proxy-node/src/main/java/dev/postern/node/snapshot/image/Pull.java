package dev.postern.node.snapshot.image;

import static dev.postern.policy.InvalidInput.quote;
import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import dev.postern.node.Web;
import dev.postern.node.snapshot.Room;
import dev.postern.policy.Secret;
import dev.postern.proto.BuiltSnapshot;
import dev.postern.proto.SnapshotSpec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes a folder out of an OCI or Docker image. It keeps no cache for workspaces to share. */
public final class Pull {
  private static final int MAX_LAYERS = 256;
  private static final int MAX_NESTED_INDEXES = 3;
  private static final Pattern LAYER_TYPE = Pattern.compile(".*\\.tar([+.](gzip|zstd))?");
  private static final String ARCHITECTURE =
      "aarch64".equals(System.getProperty("os.arch")) ? "arm64" : "amd64";

  private final Repository repository;
  private final String version;

  /** The login is a whole {@code Authorization} value. */
  public Pull(Web web, SnapshotSpec.Image image, Optional<Secret> login) {
    repository = new Repository(web, image, login);
    version = image.getVersion();
  }

  /** Fills an empty folder. If it throws, the caller erases that. */
  public BuiltSnapshot into(Path root, Room room) throws IOException {
    boolean pinned = version.contains(":");
    byte[] top = pinned ? fetch("manifests/", new Digest(version)) : fetch("manifests/" + version);
    JsonNode manifest = forThisMachine(Documents.parse(top));
    JsonNode layers = manifest.path("layers");
    if (!manifest.has("config") || layers.size() > MAX_LAYERS) {
      throw new IOException(
          "it is not an OCI or Docker schema 2 image of at most " + MAX_LAYERS + " layers");
    }
    JsonNode config = Documents.parse(fetch("blobs/", digestOf(manifest.path("config"))));
    if (!runsHere(config)) {
      throw new IOException(
          "the image is for " + quote(platformOf(config)) + ", not linux/" + ARCHITECTURE);
    }
    BuiltSnapshot.Builder built = settings(config.path("config"));
    try (var rootfs = new Rootfs(root, room)) {
      var unpacker = new Unpacker(rootfs);
      for (JsonNode layer : layers) {
        unpack(layer, unpacker);
      }
      unpacker.finish(built.getWorkDir());
    }
    return built.setImageDigest(pinned ? version : Digest.of(top).text()).build();
  }

  private JsonNode forThisMachine(JsonNode top) throws IOException {
    JsonNode manifest = top;
    for (int depth = 0; depth < MAX_NESTED_INDEXES && manifest.has("manifests"); depth++) {
      JsonNode chosen =
          manifest
              .path("manifests")
              .valueStream()
              .filter(entry -> !entry.has("platform") || runsHere(entry.path("platform")))
              .min(comparing(entry -> entry.at("/platform/variant").asText()))
              .orElseThrow(
                  () -> new IOException("the image has no version for linux/" + ARCHITECTURE));
      manifest = Documents.parse(fetch("manifests/", digestOf(chosen)));
    }
    return manifest;
  }

  private void unpack(JsonNode layer, Unpacker unpacker) throws IOException {
    String type = layer.path("mediaType").asText();
    if (!LAYER_TYPE.matcher(type).matches()) {
      throw new IOException("a layer is " + quote(type) + ", not a tar archive");
    }
    Digest digest = digestOf(layer);
    try (InputStream blob = repository.open("blobs/" + digest.text())) {
      HashingInputStream watched =
          digest.watch(ByteStreams.limit(blob, Math.max(0, layer.path("size").asLong())));
      try (var archive = Archive.open(watched)) {
        unpacker.apply(archive);
      }
      digest.verify(watched);
    }
  }

  private byte[] fetch(String kind, Digest digest) throws IOException {
    byte[] document = fetch(kind + digest.text());
    digest.verify(digest.watch(new ByteArrayInputStream(document)));
    return document;
  }

  private byte[] fetch(String path) throws IOException {
    try (InputStream document = repository.open(path)) {
      return Documents.read(document);
    }
  }

  private static BuiltSnapshot.Builder settings(JsonNode config) {
    String workDir = config.path("WorkingDir").asText("");
    var built =
        BuiltSnapshot.newBuilder()
            .setUser(config.path("User").asText(""))
            .setWorkDir(workDir.isEmpty() || workDir.startsWith("/") ? workDir : "/" + workDir);
    config
        .path("Env")
        .valueStream()
        .map(variable -> variable.asText().split("=", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> built.putEnv(parts[0], parts[1]));
    config.path("Labels").forEachEntry((key, value) -> built.putLabels(key, value.asText()));
    return built;
  }

  private static Digest digestOf(JsonNode descriptor) {
    return new Digest(descriptor.path("digest").asText());
  }

  private static boolean runsHere(JsonNode platform) {
    return platformOf(platform).equals("linux/" + ARCHITECTURE);
  }

  private static String platformOf(JsonNode platform) {
    return platform.path("os").asText() + "/" + platform.path("architecture").asText();
  }
}
