package dev.postern.api.http;

import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** Ties every route's body and answer to its call's {@link Allowance}, so none can forget to. */
@Provider
public class Admission implements ReaderInterceptor {
  /** A body that a client is sending. */
  static final class Body extends FilterInputStream {
    final Allowance allowance;

    Body(InputStream body, Allowance allowance) {
      super(body);
      this.allowance = allowance;
    }
  }

  private final Allowance allowance;

  Admission(Allowance allowance) {
    this.allowance = allowance;
  }

  @Override
  public Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
    context.setInputStream(new Body(context.getInputStream(), allowance));
    return context.proceed();
  }

  @ServerResponseFilter
  void answer(RoutingContext http) {
    allowance.startAnswer(http);
  }
}
