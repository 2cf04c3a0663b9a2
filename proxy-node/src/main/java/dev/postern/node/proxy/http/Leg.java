package dev.postern.node.proxy.http;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpObject;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * One side of an {@link Exchange}, in any version of HTTP. A message crosses it as a head, body
 * chunks and a {@link LastHttpContent}; an interim (1xx) reply is a head alone. After {@link
 * #upgrade}, the WebSocket's bytes cross as one more body each way.
 */
abstract class Leg {
  interface Listener {
    /** Takes ownership of {@code part}. */
    void onPart(HttpObject part);

    /** Nothing more has arrived for now. */
    default void onBatchEnd() {}

    /** The leg takes more, after it has been full. */
    default void onRoom() {}

    void onLost(Loss loss);

    /** What waits elsewhere for this leg's peer to read it, and goes if this leg does. */
    default long heldBytes() {
      return 0;
    }
  }

  enum Loss {
    /** The origin says that it did nothing with the request. */
    UNPROCESSED,
    /** The same, and it asks for it again in HTTP/1.1. */
    WANTS_HTTP_1,
    /** A connection that we had kept ended, perhaps before the request got there. */
    STALE,
    BROKEN
  }

  /** In HTTP/2, other legs share it. */
  final Channel channel;

  private @Nullable Listener listener;

  Leg(Channel channel) {
    this.channel = channel;
  }

  /** Takes ownership of {@code part}, and frames it for this leg's version. */
  abstract void write(HttpObject part);

  abstract void flush();

  abstract boolean isWritable();

  /** For a leg that is full, which must not wait for the end of the event loop's turn. */
  void flushNow() {
    flush();
  }

  /**
   * Stops reading {@code source} if this leg is full even after a flush. Most often the socket
   * takes all, and a pause would cost two system calls.
   */
  final void holdBack(Leg source) {
    if (!isWritable()) {
      flushNow();
      if (source.inUse()) {
        source.setReading(isWritable());
      }
    }
  }

  abstract void setReading(boolean reading);

  /** Called once a 101 has crossed. */
  abstract void upgrade();

  /** Keeps the connection if both messages were whole. If ours wasn't, the peer sees an error. */
  abstract void onReleased();

  final void listen(Listener next) {
    listener = next;
  }

  final boolean inUse() {
    return listener != null;
  }

  final void release() {
    listener = null;
    onReleased();
  }

  /** Takes ownership of {@code part}. */
  final void deliver(HttpObject part) {
    if (listener == null) {
      ReferenceCountUtil.release(part);
    } else {
      listener.onPart(part);
    }
  }

  /** What has arrived, and waits for the listener. */
  long unreadBytes() {
    return 0;
  }

  final long heldByListener() {
    return listener == null ? 0 : listener.heldBytes();
  }

  Loss lossOfConnection() {
    return Loss.BROKEN;
  }

  final void lose(Loss loss) {
    if (listener != null) {
      listener.onLost(loss);
    }
  }

  void endBatch() {
    if (listener != null) {
      listener.onBatchEnd();
    }
  }

  void announceRoom() {
    if (listener != null) {
      listener.onRoom();
    }
  }
}
