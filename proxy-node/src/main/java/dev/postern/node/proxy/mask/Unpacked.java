package dev.postern.node.proxy.mask;

import io.netty.buffer.ByteBuf;

/** A compressed error. It goes on decoded and masked, so that its client can still read it. */
final class Unpacked implements Stage {
  private static final int MAX_BYTES = 4 << 20;

  private final Decoder decoder;
  private final Masker masker;
  private long decoded;

  Unpacked(Decoder decoder, Masker masker) {
    this.decoder = decoder;
    this.masker = masker;
  }

  @Override
  public void feed(ByteBuf bytes, boolean last) {
    try {
      decoder.decode(bytes, this::mask);
    } finally {
      bytes.release();
    }
    if (last) {
      masker.letGo();
    }
  }

  private void mask(ByteBuf plain) {
    decoded += plain.readableBytes();
    masker.feed(plain, false);
    if (decoded > MAX_BYTES) {
      throw Screen.withheld("it is a compressed error of over 4 MiB");
    }
  }

  @Override
  public boolean holds() {
    return masker.holds();
  }

  @Override
  public void letGo() {
    masker.letGo();
  }

  @Override
  public void close() {
    decoder.close();
  }
}
