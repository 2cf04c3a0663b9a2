package dev.postern.e2e;

import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;

/** A real registry, with TLS and a password, and the client that pushes a test's images to it. */
final class ImageRegistry {
  static final String HOST = "registry.test";
  static final String USER = "puller";
  static final String ARCHITECTURE =
      "aarch64".equals(System.getProperty("os.arch")) ? "arm64" : "amd64";

  private static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";
  private static final String INDEX = "application/vnd.oci.image.index.v1+json";

  final String password = EndToEnd.newSecret();
  final Path storage;

  private final World world;
  private final Servers servers;

  ImageRegistry(World world, Servers servers) {
    this.world = world;
    this.servers = servers;
    storage = Unchecked.get(() -> Files.createTempDirectory(world.dir(), "images"));
    String hash = OpenBSDBCrypt.generate(password.toCharArray(), new byte[16], 4);
    Path users = Host.write(storage.resolve("htpasswd"), USER + ":" + hash + "\n");
    serve(HOST, "auth: {htpasswd: {realm: test, path: '%s'}}".formatted(users));
  }

  /** Serves the same images under another name too, with these lines in its config. */
  void serve(String host, String config) {
    Path file =
        Host.write(
            storage.resolve(host + ".yml"),
            """
            version: 0.1
            storage: {filesystem: {rootdirectory: '%s'}}
            http: {addr: '%s:443', tls: {certificate: tls.crt, key: tls.key}}
            %s
            """
                .formatted(storage, world.internet().address(host), config));
    servers.start(
        host,
        443,
        TestTools.PREFIX.resolve("debian/usr/bin/docker-registry") + " serve " + file,
        Map.of());
  }

  /** Gives Postern the login for a host, and returns the registry's id. */
  String register(Api api, String host) {
    var request =
        JsonObject.of(
            "name",
            "r-" + UUID.randomUUID(),
            "url",
            "https://" + host + "/",
            "username",
            USER,
            "password",
            password);
    return api.send("POST", SnapshotCalls.REGISTRIES, request.encode()).ok().json().getString("id");
  }

  /** Returns the image's descriptor. */
  JsonObject push(String repository, String tag, JsonObject settings, ImageLayer.Blob... layers) {
    return push(repository, tag, ARCHITECTURE, settings, layers);
  }

  JsonObject push(
      String repository,
      String tag,
      String architecture,
      JsonObject settings,
      ImageLayer.Blob... layers) {
    var platform = JsonObject.of("os", "linux", "architecture", architecture);
    byte[] config = platform.copy().put("config", settings).toBuffer().getBytes();
    var manifest =
        JsonObject.of(
            "config",
                upload(
                    repository,
                    new ImageLayer.Blob("application/vnd.oci.image.config.v1+json", config)),
            "layers", Stream.of(layers).map(layer -> upload(repository, layer)).toList());
    return putManifest(repository, tag, MANIFEST, manifest).put("platform", platform);
  }

  JsonObject pushIndex(String repository, String tag, JsonObject... images) {
    return putManifest(repository, tag, INDEX, JsonObject.of("manifests", List.of(images)));
  }

  /** Where the registry keeps some content. */
  Path fileOf(byte[] content) {
    return fileOf(digest(content));
  }

  Path fileOf(String digest) {
    String hex = digest.substring("sha256:".length());
    return storage.resolve(
        "docker/registry/v2/blobs/sha256/%s/%s/data".formatted(hex.substring(0, 2), hex));
  }

  private JsonObject putManifest(String repository, String tag, String type, JsonObject manifest) {
    var blob =
        new ImageLayer.Blob(
            type, manifest.put("schemaVersion", 2).put("mediaType", type).toBuffer().getBytes());
    send("PUT", "https://%s/v2/%s/manifests/%s".formatted(HOST, repository, tag), blob);
    return describe(blob);
  }

  private JsonObject upload(String repository, ImageLayer.Blob blob) {
    String type = "application/octet-stream";
    String location =
        send(
            "POST",
            "https://%s/v2/%s/blobs/uploads/".formatted(HOST, repository),
            new ImageLayer.Blob(type, new byte[0]));
    send(
        "PUT",
        location + "&digest=" + digest(blob.bytes()),
        new ImageLayer.Blob(type, blob.bytes()));
    return describe(blob);
  }

  /** Returns the reply's {@code Location}. */
  private String send(String method, String url, ImageLayer.Blob body) {
    Path file = Unchecked.get(() -> Files.write(storage.resolve("body"), body.bytes()));
    return Host.run(
            "curl",
            "-qsS",
            "--fail-with-body",
            "--noproxy",
            "*",
            "--http1.1",
            "--cacert",
            world.dir().resolve("internet-ca.pem").toString(),
            "--resolve",
            HOST + ":443:" + world.internet().address(HOST),
            "--user",
            USER + ":" + password,
            "-X",
            method,
            "-H",
            "Content-Type: " + body.mediaType(),
            "--data-binary",
            "@" + file,
            "-w",
            "%header{location}",
            url)
        .output();
  }

  private static JsonObject describe(ImageLayer.Blob blob) {
    return JsonObject.of(
        "mediaType", blob.mediaType(), "digest", digest(blob.bytes()), "size", blob.bytes().length);
  }

  private static String digest(byte[] content) {
    return "sha256:"
        + HexFormat.of()
            .formatHex(Unchecked.get(() -> MessageDigest.getInstance("SHA-256")).digest(content));
  }
}
