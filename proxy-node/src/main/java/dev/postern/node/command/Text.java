package dev.postern.node.command;

import com.google.protobuf.ByteString;

/** Keeps a stream of bytes, cut anywhere, in whole and valid UTF-8 characters. */
final class Text {
  private ByteString unfinished = ByteString.EMPTY;

  /** What is whole so far, with U+FFFD for bytes that are no character. */
  ByteString add(ByteString chunk) {
    ByteString all = unfinished.concat(chunk);
    int whole = wholeLength(all);
    unfinished = ByteString.copyFrom(all.substring(whole).toByteArray());
    return valid(all.substring(0, whole));
  }

  ByteString finish() {
    return valid(unfinished);
  }

  /** The length without a last character that lacks bytes. */
  static int wholeLength(ByteString bytes) {
    for (int back = 1; back <= Math.min(3, bytes.size()); back++) {
      byte last = bytes.byteAt(bytes.size() - back);
      if (!continues(last)) {
        int announced = Integer.numberOfLeadingZeros(~(last << 24));
        return announced > back ? bytes.size() - back : bytes.size();
      }
    }
    return bytes.size();
  }

  /** Whether a byte is not the first of its character. */
  static boolean continues(byte next) {
    return (next & 0xc0) == 0x80;
  }

  private static ByteString valid(ByteString bytes) {
    return bytes.isValidUtf8() ? bytes : ByteString.copyFromUtf8(bytes.toStringUtf8());
  }
}
