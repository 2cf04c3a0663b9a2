package dev.postern.node.proxy.http;

import dev.postern.node.proxy.credential.Calls;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.egress.Event;
import dev.postern.node.proxy.mask.NeedleCache;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Failures;
import dev.postern.policy.Refusal;
import dev.postern.policy.Verdict;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ApplicationProtocolNegotiationHandler;
import java.util.function.Supplier;

/**
 * One connection of a sandbox, on which it speaks HTTP. Each {@code serve} method adds its handlers
 * to the end of the channel's pipeline.
 *
 * @param verdict what the policy of this moment says of the connection's destination
 * @param bodies the sandbox's budget for what the proxy keeps of its requests
 */
public record Session(
    Supplier<Verdict<Credential>> verdict,
    boolean tls,
    Origins origins,
    Calls calls,
    NeedleCache needles,
    Budget.Share bodies,
    Observer observer) {

  static final Object WIND_DOWN = new Object();

  /** Told what becomes of the connection's requests. */
  public interface Observer {
    /** Takes the event of a request that has ended. */
    void onEnd(Event request);

    /** The origin has answered a request. */
    void onReached();

    /** A request with this {@code Host} is let through. */
    void onForward(String authority);
  }

  /** For what is refused before it is a request. */
  void logRefusal(Refusal why) {
    observer.onEnd(new Event(verdict.get().destination()).refused(why));
  }

  public void serveHttp1(Channel channel) {
    Http1Server.serve(channel, this);
  }

  public void serveHttp2(Channel channel) {
    Http2Server.serve(channel, this);
  }

  /** Serves the version that the TLS handshake settles on. */
  public void serveNegotiated(Channel channel) {
    channel.pipeline().addLast(new Negotiation(this));
  }

  /** Lets the requests under way finish, and makes the client reconnect for others. */
  public static void windDown(Channel channel) {
    channel.eventLoop().execute(() -> channel.pipeline().fireUserEventTriggered(WIND_DOWN));
  }

  private static final class Negotiation extends ApplicationProtocolNegotiationHandler {
    private final Session session;

    Negotiation(Session session) {
      super(ApplicationProtocolNames.HTTP_1_1);
      this.session = session;
    }

    @Override
    protected void configurePipeline(ChannelHandlerContext ctx, String protocol) {
      if (protocol.equals(ApplicationProtocolNames.HTTP_2)) {
        session.serveHttp2(ctx.channel());
      } else {
        session.serveHttp1(ctx.channel());
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
      Failures.log(cause);
      ctx.close();
    }
  }
}
