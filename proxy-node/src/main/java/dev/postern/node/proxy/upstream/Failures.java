package dev.postern.node.proxy.upstream;

import io.netty.channel.ChannelException;
import io.netty.handler.codec.CodecException;
import io.netty.handler.codec.http2.Http2Exception;
import java.io.IOException;
import org.jboss.logging.Logger;

/** Tells our own faults, which are logged, from a peer's, which only end its connection. */
public final class Failures {
  private static final Logger LOG = Logger.getLogger(Failures.class);

  private Failures() {}

  /** Leaves the message out: a codec's may quote a header. */
  public static void log(Throwable cause) {
    if (!(cause instanceof IOException
        || cause instanceof ChannelException // a write that was cut off
        || cause instanceof CodecException
        || cause instanceof Http2Exception)) {
      Throwable bare = new Throwable(cause.getClass().getName());
      bare.setStackTrace(cause.getStackTrace());
      LOG.error("a connection ended on a fault in the proxy", bare);
    }
  }
}
