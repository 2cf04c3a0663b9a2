package dev.postern.node.proxy.mask;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Reason;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps secrets out of one reply: its heads, its body or messages, and its trailers. */
public final class Screen {
  private static final long SILENCE_MILLIS = 100;

  /** Where the reply goes. */
  public interface Client {
    /** Takes ownership of {@code part}. */
    void write(HttpObject part);

    void flush();

    /** While it is not, the origin isn't read, and its silence means nothing. */
    boolean isWritable();
  }

  private final Needles needles;
  private final Budget.Share budget;
  private final EventExecutor loop;
  private final Client client;

  /** Written only once the stage has returned, since a write can end the exchange. */
  private final Deque<ByteBuf> ready = new ArrayDeque<>(2);

  private @Nullable Stage stage;
  private @Nullable Messages messages;

  private @Nullable Future<?> timer;
  private long heard;

  public Screen(Needles needles, Budget.Share budget, EventExecutor loop, Client client) {
    this.needles = needles;
    this.budget = budget;
    this.loop = loop;
    this.client = client;
  }

  static Refused withheld(String why) {
    return new Refused(Reason.REPLY_WITHHELD, "the reply was withheld: " + why);
  }

  /** Changes the head, which the caller then sends. Throws {@link Refused}. */
  public void onHead(HttpResponse head, boolean hasBody) {
    mask(head.headers());
    int status = head.status().code();
    String reason = head.status().reasonPhrase();
    if (!reason.contentEquals(needles.mask(reason))) {
      head.setStatus(HttpResponseStatus.valueOf(status));
    }
    if (status == 101) {
      stage = new Frames(needles, ready::add);
    } else if (status >= 200) {
      stage =
          hasBody
              ? Codings.stageFor(head, needles, budget, ready::add)
              : new Masker(needles, ready::add);
      messages = Messages.of(head.headers());
    }
  }

  /** Takes ownership of {@code chunk}. Throws {@link Refused}. */
  public void onChunk(HttpContent chunk) {
    if (messages != null) {
      messages.pass(chunk.content());
    }
    heard = System.nanoTime();
    requireNonNull(stage).feed(chunk.content(), chunk instanceof LastHttpContent);
    if (chunk instanceof LastHttpContent last) {
      mask(last.trailingHeaders());
      ByteBuf rest = requireNonNullElse(ready.pollLast(), Unpooled.EMPTY_BUFFER);
      sendReady();
      client.write(new DefaultLastHttpContent(rest, last.trailingHeaders()));
    } else {
      sendReady();
    }
  }

  /** The origin has no more to read for now. */
  public void onBatchEnd() {
    if (stage != null && stage.holds()) {
      if (messages != null && messages.isBetweenTwo() && client.isWritable()) {
        letGo(stage);
      } else if (timer == null) {
        awaitSilence();
      }
    }
  }

  /** The origin is read again. */
  public void onResume() {
    heard = System.nanoTime();
  }

  public void close() {
    if (timer != null) {
      timer.cancel(false);
    }
    if (stage != null) {
      stage.close();
      stage = null;
    }
    ready.forEach(ByteBuf::release);
    ready.clear();
  }

  private void awaitSilence() {
    timer = null;
    if (stage == null || !stage.holds()) {
      return;
    }
    long left =
        SILENCE_MILLIS
            - (client.isWritable() ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - heard) : 0);
    if (left > 0) {
      timer = loop.schedule(this::awaitSilence, left, MILLISECONDS);
    } else {
      letGo(stage);
      client.flush();
    }
  }

  private void letGo(Stage holding) {
    holding.letGo();
    sendReady();
  }

  private void sendReady() {
    while (!ready.isEmpty()) {
      client.write(new DefaultHttpContent(ready.remove()));
    }
  }

  private void mask(HttpHeaders headers) {
    for (var fields = headers.iteratorCharSequence(); fields.hasNext(); ) {
      var field = fields.next();
      if (holdsSecret(field.getKey()) || holdsSecret(field.getValue())) {
        List<Map.Entry<String, String>> all = headers.entries();
        headers.clear();
        all.forEach(
            each -> headers.add(needles.mask(each.getKey()), needles.mask(each.getValue())));
        return;
      }
    }
  }

  @SuppressWarnings({"ReferenceEquality", "UndefinedEquals"})
  private boolean holdsSecret(CharSequence text) {
    return needles.mask(text) != text;
  }
}
