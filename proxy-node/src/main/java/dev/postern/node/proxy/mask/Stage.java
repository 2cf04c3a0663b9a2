package dev.postern.node.proxy.mask;

import dev.postern.node.proxy.upstream.Refused;
import io.netty.buffer.ByteBuf;

/** Checks a reply's body, and passes it on. A method throws {@link Refused} to end the reply. */
interface Stage {
  /** Takes ownership of {@code bytes}. With {@code last}, nothing follows. */
  void feed(ByteBuf bytes, boolean last);

  /** Whether it has checked bytes that wait only to see what comes next. */
  boolean holds();

  /** Passes those on. What comes next is still checked together with them. */
  void letGo();

  /** Releases what it has. */
  default void close() {}
}
