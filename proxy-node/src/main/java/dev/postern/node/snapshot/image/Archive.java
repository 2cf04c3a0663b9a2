package dev.postern.node.snapshot.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** A layer's entries. The library holds headers of any size in memory, so this bounds them. */
final class Archive extends TarArchiveInputStream {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int MAX_HEADER_BYTES = 256 << 10;
  private static final int MAX_GLOBAL_HEADERS = 4;

  private final Rationed source;
  private int globalHeaders;

  private Archive(Rationed source) {
    super(source, UTF_8.name());
    this.source = source;
  }

  /** Goes by the first bytes, since media types are often wrong. It never closes the blob. */
  static Archive open(InputStream blob) throws IOException {
    var raw = new BufferedInputStream(CloseShieldInputStream.wrap(blob), BUFFER_BYTES);
    raw.mark(4);
    byte[] magic = raw.readNBytes(4);
    raw.reset();
    InputStream tar = raw;
    if (GzipCompressorInputStream.matches(magic, magic.length)) {
      tar = new GZIPInputStream(raw, BUFFER_BYTES);
    } else if (ZstdUtils.matches(magic, magic.length)) {
      tar = new ZstdInputStreamNoFinalizer(raw);
    }
    return new Archive(new Rationed(new BufferedInputStream(tar, BUFFER_BYTES)));
  }

  /** What the caller left unread of the last entry counts as header. */
  Optional<TarArchiveEntry> next() throws IOException {
    source.left = MAX_HEADER_BYTES;
    TarArchiveEntry entry;
    try {
      entry = getNextEntry();
    } catch (RuntimeException e) {
      throw new IOException("a layer is not a valid tar archive", e);
    }
    source.left = Long.MAX_VALUE;
    if (entry != null && !entry.isCheckSumOK()) {
      throw new IOException("a layer is not a valid tar archive");
    }
    return Optional.ofNullable(entry);
  }

  /** The library calls this after each global header too, and keeps all of those. */
  @Override
  public TarArchiveEntry getNextEntry() throws IOException {
    TarArchiveEntry last = getCurrentEntry();
    if (last != null && last.isGlobalPaxHeader() && ++globalHeaders > MAX_GLOBAL_HEADERS) {
      throw new IOException("a layer has over " + MAX_GLOBAL_HEADERS + " global headers");
    }
    return super.getNextEntry();
  }

  private static final class Rationed extends ProxyInputStream {
    long left;

    Rationed(InputStream tar) {
      super(tar);
    }

    @Override
    protected void afterRead(int count) throws IOException {
      left -= Math.max(count, 0);
      if (left < 0) {
        throw new IOException("a layer has a header of over " + (MAX_HEADER_BYTES >> 10) + " KiB");
      }
    }
  }
}
