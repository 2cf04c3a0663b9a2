package dev.postern.node;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import dev.postern.node.proxy.upstream.Buffers;
import dev.postern.node.proxy.upstream.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.logging.Logger;

/** What the node's fuzz targets share. Their strings hold one byte in each character. */
public final class Fuzz {
  /** Held, since a logger that nothing refers to loses its filter. */
  private static final Logger FAULTS = Logger.getLogger(Failures.class.getName());

  private Fuzz() {}

  /** The input, cut at each {@code " | "}. Missing fields are empty. */
  public static List<String> fields(byte[] input, int count) {
    var fields =
        new ArrayList<>(Splitter.on(" | ").limit(count).splitToList(new String(input, ISO_8859_1)));
    fields.addAll(Collections.nCopies(count - fields.size(), ""));
    return fields;
  }

  /** As many small reads would bring it. */
  public static List<String> pieces(String bytes) {
    return Splitter.fixedLength(1 + bytes.length() % 13 + bytes.length() / 256).splitToList(bytes);
  }

  public static byte[] bytes(String bytes) {
    return bytes.getBytes(ISO_8859_1);
  }

  public static String text(String bytes) {
    return new String(bytes(bytes), UTF_8);
  }

  public static ByteBuf buffer(String bytes) {
    return Unpooled.buffer(bytes.length()).writeBytes(bytes(bytes));
  }

  /** Releases {@code buffer}. */
  public static String take(ByteBuf buffer) {
    String bytes = buffer.toString(ISO_8859_1);
    buffer.release();
    return bytes;
  }

  /** Writes pieces for as long as the channel takes them. */
  public static void send(List<String> pieces, EmbeddedChannel channel) {
    for (String piece : pieces) {
      if (channel.isOpen() && !piece.isEmpty()) {
        channel.writeInbound(buffer(piece));
      }
    }
  }

  /** Fails if the run leaks a buffer, or if a handler logs a fault of the proxy's own. */
  public static void watch(Runnable run) {
    var faults = new ArrayList<Throwable>();
    FAULTS.setFilter(line -> !faults.add(line.getThrown()));
    // A class may keep a buffer from when it is loaded, so only a leak that repeats is one.
    long leaked = leaked(run) > 0 ? leaked(run) : 0;
    if (!faults.isEmpty()) {
      throw new AssertionError("a fault was logged", faults.getFirst());
    }
    assertThat(leaked).as("leaked bytes").isNotPositive();
  }

  /** An empty folder, which is the same one for each input. */
  public static Path folder() throws IOException {
    Path dir =
        Path.of(System.getProperty("java.io.tmpdir"), "fuzz-" + ProcessHandle.current().pid());
    if (Files.exists(dir)) {
      MoreFiles.deleteRecursively(dir);
    }
    return Files.createDirectory(dir);
  }

  private static long leaked(Runnable run) {
    long before = held();
    run.run();
    return held() - before;
  }

  private static long held() {
    var unpooled = UnpooledByteBufAllocator.DEFAULT.metric();
    return unpooled.usedHeapMemory()
        + unpooled.usedDirectMemory()
        + Buffers.POOL.pinnedDirectMemory();
  }
}
