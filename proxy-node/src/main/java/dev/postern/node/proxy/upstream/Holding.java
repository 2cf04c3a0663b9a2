package dev.postern.node.proxy.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import java.util.Collection;

/** Keeps bytes that wait for a reader. After a peer's FIN, epoll reads on however paused it is. */
public interface Holding {
  long heldBytes();

  static long sizeOf(Collection<?> messages) {
    return messages.stream()
        .mapToLong(message ->
            switch (message) {
              case ByteBuf bytes -> bytes.capacity();
              case ByteBufHolder holder -> holder.content().readableBytes();
              default -> 0;
            })
        .sum();
  }
}
