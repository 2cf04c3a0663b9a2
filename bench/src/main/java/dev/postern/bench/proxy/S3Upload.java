package dev.postern.bench.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.bench.lab.Plan;
import dev.postern.bench.lab.ResidentMemory;
import dev.postern.bench.lab.Samples;
import dev.postern.bench.lab.Workload;
import dev.postern.e2e.Box;
import dev.postern.e2e.Unchecked;
import dev.postern.e2e.World;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;

/** A large upload that is signed, beside the same bytes with a header set. */
final class S3Upload implements Workload {

  private static final int CHUNK_BYTES = 128 << 10;

  private record Way(String title, Box box, String payload, Samples speeds, Samples memory) {
    Way(String title, Box box, String payload) {
      this(title, box, payload, new Samples(), new Samples());
    }
  }

  @Override
  public void run(Lab lab) {
    Plan.Effort effort = lab.effort();
    World world = lab.world();
    Path body = world.shared().resolve("s3-body");
    long bytes =
        Unchecked.get(() -> writeChunks(body, ((long) effort.bulkMebibytes() << 20) / CHUNK_BYTES));

    var memory = new ResidentMemory(world.stack().pid("proxy-node"));

    try (var header = new PosternProxy(lab, lab.stack(), Origin.APP_S3);
        var aws = new PosternProxy(lab, lab.stack(), Origin.APP_S3, Configs.aws())) {
      var plain = new Way("plain", header.box(), "STREAMING-UNSIGNED-PAYLOAD-TRAILER");
      List<Way> ways =
          List.of(
              plain,
              new Way("signed", aws.box(), plain.payload),
              new Way("chunk-signed", aws.box(), "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"));
      System.out.printf(
          "%nS3 uploads of %d MiB, first pass: peak memory added%n", effort.bulkMebibytes());
      for (Way way : ways) {
        System.out.printf(
            "  %-14s %.1f MiB%n", way.title, memory.riseDuring(() -> upload(way, body, bytes)));
      }
      for (int round = 0; round < effort.rounds(); round++) {
        for (Way way : ways) {
          long start = System.nanoTime();
          way.memory.add(memory.riseDuring(() -> upload(way, body, bytes)));
          way.speeds.add(effort.bulkMebibytes() / ((System.nanoTime() - start) / 1e9));
        }
      }
      System.out.printf(
          "Then median (range) of %d rounds: MiB/s, ratio to plain, most memory added%n",
          effort.rounds());
      for (Way way : ways) {
        System.out.printf(
            "  %-14s %-24s %-22s %.1f MiB%n",
            way.title,
            way.speeds.summary("%,.0f"),
            way.speeds.over(plain.speeds).summary("%.2f"),
            way.memory.max());
      }
    }
  }

  private static void upload(Way way, Path body, long bytes) {
    String command =
        "curl -sS --fail --http1.1 %s -T %s https://%s/body"
            .formatted(Configs.awsHeaders(way.payload), body, Origin.APP_S3.host());
    String arrived = way.box.run(command).output();
    if (!arrived.equals(Long.toString(bytes))) {
      throw new IllegalStateException("%s gave '%s', not %d".formatted(way.title, arrived, bytes));
    }
  }

  /** Zeros in signed chunks of the Java SDK's size. Gives the file's length. */
  private static long writeChunks(Path path, long chunks) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      for (long left = chunks; left >= 0; left--) {
        int size = left == 0 ? 0 : CHUNK_BYTES;
        file.write("%x;chunk-signature=%s\r\n".formatted(size, "0".repeat(64)).getBytes(US_ASCII));
        file.seek(file.getFilePointer() + size);
        file.writeBytes("\r\n");
      }
      return file.length();
    }
  }
}
