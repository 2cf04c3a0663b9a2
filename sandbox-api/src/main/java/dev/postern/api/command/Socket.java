package dev.postern.api.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import io.vertx.core.Future;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A WebSocket of JSON text, as blocking code. Neither side can get far ahead of the other. */
final class Socket {
  static final int MAX_MESSAGE_BYTES = 2 << 20;

  static final short POLICY_VIOLATION = 1008;

  private static final int MAX_WAITING_CHARACTERS = 4 << 20;
  private static final short NORMAL = 1000;
  private static final short UNSUPPORTED_DATA = 1003;
  private static final short TOO_BIG = 1009;

  /** The one code on which every client reattaches. */
  private static final short INTERNAL_ERROR = 1011;

  private final ServerWebSocket socket;
  private final BlockingQueue<Optional<String>> received = new LinkedBlockingQueue<>();

  private final AtomicLong waiting = new AtomicLong();

  /** Call it on the socket's event loop, before any message arrives. */
  Socket(ServerWebSocket socket, Runnable onClose) {
    this.socket = socket;
    socket
        .textMessageHandler(text -> {
          received.add(Optional.of(text));
          if (waiting.addAndGet(weightOf(text)) > MAX_WAITING_CHARACTERS) {
            socket.pause();
            resumeIfEmpty();
          }
        })
        .binaryMessageHandler(_ -> socket.close(UNSUPPORTED_DATA, "messages are JSON text"))
        .exceptionHandler(
            _ -> socket.close(TOO_BIG, "a message has at most " + MAX_MESSAGE_BYTES + " bytes"))
        .closeHandler(_ -> {
          received.add(Optional.empty());
          onClose.run();
        });
  }

  /** Empty once the socket has closed, and all that came before has been taken. */
  Optional<Field> receive() {
    Optional<String> text = Uninterruptibles.takeUninterruptibly(received);
    waiting.addAndGet(-text.map(Socket::weightOf).orElse(0));
    resumeIfEmpty();
    return text.map(json -> JsonBody.read(new ByteArrayInputStream(json.getBytes(UTF_8))));
  }

  /** Even an empty message takes memory. */
  private static int weightOf(String text) {
    return text.length() + 100;
  }

  private void resumeIfEmpty() {
    if (received.isEmpty()) {
      socket.resume();
    }
  }

  /** Waits while the client is behind. Does nothing once the socket has closed. */
  void send(JsonObject message) {
    try {
      Future<Void> written = socket.writeTextMessage(message.encode());
      if (socket.writeQueueFull()) {
        written.map(true).otherwise(false).toCompletionStage().toCompletableFuture().join();
      }
    } catch (IllegalStateException _) {
      // It has closed.
    }
  }

  boolean isClosed() {
    return socket.isClosed();
  }

  /** Before a command has started, clients send it again on this; afterwards they reattach. */
  void close() {
    socket.close(NORMAL);
  }

  void abort() {
    socket.close(INTERNAL_ERROR, "the way to the sandbox's node has ended; reconnect");
  }
}
