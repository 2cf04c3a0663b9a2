package dev.postern.node.sandbox.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;

/**
 * A path or a name as the kernel has it, which need not be UTF-8.
 *
 * @param bytes one in each character
 */
public record RawPath(String bytes) {
  public static final RawPath EMPTY = new RawPath("");
  public static final RawPath ROOT = new RawPath("/");

  public static RawPath of(String text) {
    return of(ByteString.copyFromUtf8(text));
  }

  public static RawPath of(ByteString bytes) {
    return new RawPath(bytes.toString(ISO_8859_1));
  }

  /** Where a path leads from this folder. It keeps {@code ..}, whose meaning depends on links. */
  public RawPath resolve(RawPath path) {
    String whole = path.bytes.startsWith("/") ? path.bytes : bytes + "/" + path.bytes;
    return new RawPath(
        Splitter.on('/')
            .omitEmptyStrings()
            .splitToStream(whole)
            .filter(name -> !name.equals("."))
            .collect(joining("/", "/", "")));
  }

  /** Of an absolute path. The root is its own parent. */
  public RawPath parent() {
    return new RawPath(bytes.substring(0, Math.max(1, bytes.lastIndexOf('/'))));
  }

  public RawPath name() {
    return new RawPath(bytes.substring(bytes.lastIndexOf('/') + 1));
  }

  /** Bytes that are not UTF-8 become U+FFFD. */
  public String text() {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  byte[] terminated() {
    return (bytes + '\0').getBytes(ISO_8859_1);
  }
}
