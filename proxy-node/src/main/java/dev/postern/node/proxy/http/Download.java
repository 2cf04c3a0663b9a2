package dev.postern.node.proxy.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.postern.node.Web;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * A reply to the node's own request, for a thread that may block. It comes as fast as it is read.
 */
public final class Download extends InputStream implements Leg.Listener {
  private static final int MAX_WAITING_PARTS = 64;
  private static final int SILENCE_SECONDS = 60;

  private sealed interface Part {
    record Head(HttpResponse head) implements Part {}

    record Bytes(ByteBuffer bytes) implements Part {}

    record End() implements Part {}

    record Failure(String why) implements Part {}
  }

  private final EventLoop loop;
  private final Destination origin;
  private final Future<Leg> leg;
  private final BlockingQueue<Part> parts = new LinkedBlockingQueue<>();
  private ByteBuffer unread = ByteBuffer.allocate(0);
  private boolean ended;

  private Download(Origins origins, Destination origin) {
    this.origin = origin;
    loop = origins.loop();
    var key = new Origins.Key(origin, true, false);
    leg = Futures.then(loop, loop.submit(() -> true), _ -> origins.acquire(key, false));
  }

  /** The origins must be for this call alone. */
  public static Web.Reply get(
      Origins origins, Destination origin, String target, Map<String, String> headers)
      throws IOException {
    var request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, target);
    request
        .headers()
        .set(HttpHeaderNames.HOST, origin.authority(true))
        .set(HttpHeaderNames.USER_AGENT, "postern");
    headers.forEach(request.headers()::set);
    var download = new Download(origins, origin);
    download.leg.addListener(_ -> download.send(request));
    try {
      HttpResponse head = ((Part.Head) download.next()).head();
      return new Web.Reply(head.status().code(), head.headers(), download);
    } catch (IOException e) {
      download.close();
      throw e;
    }
  }

  private void send(HttpRequest request) {
    if (!leg.isSuccess()) {
      parts.add(new Part.Failure(Refused.explain(leg.cause(), origin).message()));
      return;
    }
    leg.getNow().listen(this);
    leg.getNow().write(request);
    leg.getNow().write(LastHttpContent.EMPTY_LAST_CONTENT);
    leg.getNow().flush();
  }

  @Override
  public void onPart(HttpObject part) {
    if (part instanceof HttpContent chunk) {
      parts.add(new Part.Bytes(ByteBuffer.wrap(ByteBufUtil.getBytes(chunk.content()))));
      chunk.release();
    } else if (!Heads.isInterim((HttpResponse) part)) {
      parts.add(new Part.Head((HttpResponse) part));
    }
    if (part instanceof LastHttpContent) {
      parts.add(new Part.End());
    }
    if (parts.size() > MAX_WAITING_PARTS) {
      leg.getNow().setReading(false);
    }
  }

  @Override
  public void onLost(Leg.Loss loss) {
    parts.add(new Part.Failure(Refused.brokenBy(origin).message()));
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? Byte.toUnsignedInt(unread.get()) : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length > 0 && !hasMore()) {
      return -1;
    }
    int count = Math.min(length, unread.remaining());
    unread.get(into, offset, count);
    return count;
  }

  private boolean hasMore() throws IOException {
    while (!ended && !unread.hasRemaining()) {
      if (next() instanceof Part.Bytes(ByteBuffer bytes)) {
        unread = bytes;
      } else {
        ended = true;
      }
    }
    return !ended;
  }

  private Part next() throws IOException {
    if (parts.isEmpty()) {
      withLeg(open -> open.setReading(true));
    }
    try {
      return switch (parts.poll(SILENCE_SECONDS, SECONDS)) {
        case null -> throw new IOException(origin + " sent nothing for " + SILENCE_SECONDS + " s");
        case Part.Failure(String why) -> throw new IOException(why);
        case Part part -> part;
      };
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the download was cancelled");
    }
  }

  @Override
  public void close() {
    withLeg(open -> open.channel.close());
  }

  private void withLeg(Consumer<Leg> action) {
    leg.addListener(_ -> {
      if (leg.isSuccess()) {
        action.accept(leg.getNow());
      }
    });
  }
}
