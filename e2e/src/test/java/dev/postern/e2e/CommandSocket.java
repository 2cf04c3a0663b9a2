package dev.postern.e2e;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** A command's WebSocket, through the JDK's client. It reads only when asked to. */
final class CommandSocket implements WebSocket.Listener {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final BlockingQueue<JsonObject> received = new LinkedBlockingQueue<>();
  private final StringBuilder partial = new StringBuilder();
  private final WebSocket socket;

  /** Sends a first frame with these fields. */
  CommandSocket(Box box, Object... fields) {
    URI url = URI.create(box.dataplaneUrl().replaceFirst("^http", "ws") + "/execute/ws");
    socket =
        HTTP.newWebSocketBuilder()
            .header("X-Api-Key", box.api().key())
            .buildAsync(url, this)
            .join();
    send(fields);
  }

  static CommandSocket execute(Box box, String command, Object... more) {
    return new CommandSocket(
        box,
        Stream.concat(Stream.of("type", "execute", "command", command), Stream.of(more)).toArray());
  }

  CommandSocket send(Object... fields) {
    var frame = new JsonObject();
    for (int i = 0; i < fields.length; i += 2) {
      frame.put((String) fields[i], fields[i + 1]);
    }
    socket.sendText(frame.encode(), true).join();
    return this;
  }

  /** The end of the socket is a frame of type {@code closed}. */
  JsonObject next() {
    socket.request(1);
    return requireNonNull(Unchecked.get(() -> received.poll(1, MINUTES)), "no frame came");
  }

  /** Reads until its stdout holds this, and returns that stdout. */
  String await(String text) {
    var seen = new StringBuilder();
    while (seen.indexOf(text) < 0) {
      JsonObject frame = next();
      assertThat(frame.getString("type")).as("%s after %s", frame, seen).isIn("started", "stdout");
      seen.append(frame.getString("data", ""));
    }
    return seen.toString();
  }

  /** Reads to the last frame, and sums it up as "STDOUT|STDERR|exit code or error type". */
  String finish() {
    var streams = Map.of("stdout", new StringBuilder(), "stderr", new StringBuilder());
    JsonObject frame = next();
    for (; frame.getString("type").matches("started|std.*"); frame = next()) {
      streams
          .getOrDefault(frame.getString("type"), new StringBuilder())
          .append(frame.getString("data"));
    }
    Object end = frame.getValue("exit_code", frame.getValue("error_type", frame));
    return streams.get("stdout") + "|" + streams.get("stderr") + "|" + end;
  }

  void close() {
    socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
  }

  void drop() {
    socket.abort();
  }

  @Override
  public void onOpen(WebSocket opened) {}

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
    partial.append(text);
    if (last) {
      received.add(new JsonObject(partial.toString()));
      partial.setLength(0);
    } else {
      from.request(1);
    }
    return null;
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
    received.add(JsonObject.of("type", "closed", "code", code));
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    received.add(JsonObject.of("type", "closed", "error", error.toString()));
  }
}
