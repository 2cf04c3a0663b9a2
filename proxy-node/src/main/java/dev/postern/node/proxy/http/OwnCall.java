package dev.postern.node.proxy.http;

import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Reason;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.ByteArrayOutputStream;

/** A request that the proxy itself makes, and its reply, which is small and read whole. */
final class OwnCall implements Leg.Listener {
  private static final int MAX_REPLY_BYTES = 128 * 1024;

  /** Holds secrets, and so doesn't print. */
  static final class Reply {
    int status;
    final ByteArrayOutputStream body = new ByteArrayOutputStream();
  }

  private final Promise<Reply> result;
  private final Reply reply = new Reply();

  private OwnCall(Promise<Reply> result) {
    this.result = result;
  }

  /** Cancelling the result ends the call. */
  static Future<Reply> send(Origins origins, Origins.Key to, HttpRequest head, byte[] body) {
    Promise<Reply> result = origins.loop().newPromise();
    Future<Leg> acquired = origins.acquire(to, false);
    acquired.addListener(_ -> {
      if (!acquired.isSuccess()) {
        result.tryFailure(acquired.cause());
        return;
      }
      Leg leg = acquired.getNow();
      if (!result.isDone()) {
        leg.listen(new OwnCall(result));
        leg.write(head);
        leg.write(new DefaultLastHttpContent(Unpooled.wrappedBuffer(body)));
        leg.flush();
      }
      result.addListener(_ -> leg.release());
    });
    return result;
  }

  @Override
  public void onPart(HttpObject part) {
    if (part instanceof HttpResponse head) {
      reply.status = head.status().code();
      return;
    }
    ByteBuf chunk = ((HttpContent) part).content();
    reply.body.writeBytes(ByteBufUtil.getBytes(chunk));
    chunk.release();
    if (reply.body.size() > MAX_REPLY_BYTES) {
      result.tryFailure(new InvalidInput("its reply is over " + MAX_REPLY_BYTES + " bytes"));
    } else if (part instanceof LastHttpContent) {
      result.trySuccess(reply);
    }
  }

  @Override
  public void onLost(Leg.Loss loss) {
    result.tryFailure(
        new Refused(Reason.UPSTREAM_FAILED, "it ended the connection or sent a broken reply"));
  }
}
