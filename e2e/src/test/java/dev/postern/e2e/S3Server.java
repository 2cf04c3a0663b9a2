package dev.postern.e2e;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A stand-in for S3 that checks signatures. It knows {@link CloudEndToEnd#KEY}, and has the bucket
 * "reports".
 */
record S3Server(int port) {
  private static final List<String> DOMAINS =
      List.of("s3.amazonaws.com", "s3.us-east-1.amazonaws.com");

  static S3Server minio(Servers servers) {
    servers.onLoopback(
        7_300,
        CloudEndToEnd.TOOLS
            + "/bin/minio server data --address $ADDRESS:$PORT --certs-dir certs --quiet",
        Map.of(
            "MINIO_ROOT_USER", CloudEndToEnd.KEY.id(),
            "MINIO_ROOT_PASSWORD", CloudEndToEnd.KEY.secret(),
            "MINIO_DOMAIN", String.join(",", DOMAINS),
            "MINIO_SITE_REGION", "us-east-1",
            "MINIO_BROWSER", "off",
            "MINIO_CALLHOME_ENABLE", "off",
            "MINIO_UPDATE", "off"));
    return new S3Server(7_300).withBucket();
  }

  static S3Server seaweedFs(Servers servers) {
    Path identities =
        Host.write(
            EndToEnd.world.dir().resolve("seaweedfs.json"),
            """
            {"identities": [{"name": "test", "credentials": [{"accessKey": "%s", "secretKey": "%s"}],
                             "actions": ["Admin", "Read", "Write", "List"]}]}
            """
                .formatted(CloudEndToEnd.KEY.id(), CloudEndToEnd.KEY.secret()));
    servers.onLoopback(
        7_310,
        """
        %s/bin/weed server -dir=. -ip=$ADDRESS -ip.bind=$ADDRESS -master.telemetry=false \
        -master.port=7311 -volume.port=7312 -filer.port=7313 -master.volumeSizeLimitMB=256 -volume.max=40 \
        -s3 -s3.port=$PORT -s3.port.iceberg=0 -s3.config=%s -s3.domainName=%s\
        """
            .formatted(CloudEndToEnd.FULL_TOOLS, identities, String.join(",", DOMAINS)),
        Map.of());
    return new S3Server(7_310).withBucket();
  }

  /** Gives it S3's names, until the test ends. */
  void publish() {
    for (String domain : DOMAINS) {
      EndToEnd.internet.front(domain, port);
      EndToEnd.internet.front("reports." + domain, port);
    }
  }

  /** Runs Python beside the node, where {@code s3} is a client that holds the real key. */
  String ask(String script) {
    return CloudEndToEnd.KEY.boto3(port, "s3 = client('s3')\n" + script);
  }

  /** The client's retries cover the time from listening to being ready. */
  private S3Server withBucket() {
    ask("s3.create_bucket(Bucket='reports')");
    return this;
  }
}
