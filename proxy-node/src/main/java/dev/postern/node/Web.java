package dev.postern.node;

import dev.postern.policy.Destination;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** The node's own way to the internet: like a sandbox's, through the address guard. */
public interface Web {
  /** Closing it ends its connection. */
  record Reply(int status, HttpHeaders headers, InputStream body) implements Closeable {
    @Override
    public void close() throws IOException {
      body.close();
    }
  }

  /** One request over HTTPS. It follows no redirect, and its errors quote no path or query. */
  Reply get(Destination origin, String target, Map<String, String> headers) throws IOException;
}
