package dev.postern.peer;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Timer;
import io.quarkus.grpc.GlobalInterceptor;
import jakarta.inject.Singleton;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** Names the caller of each gRPC call and times it, and refuses a call that no peer made. */
@Singleton
@GlobalInterceptor
public class Callers implements ServerInterceptor {
  private static final Context.Key<Peer> CALLER = Context.key("caller");

  /** The caller of the current call, which fails unless it is of this kind. */
  public static <P extends Peer> P require(Class<P> kind) {
    Peer caller = CALLER.get();
    if (!kind.isInstance(caller)) {
      throw Status.PERMISSION_DENIED
          .withDescription("this call is not for " + caller)
          .asRuntimeException();
    }
    return kind.cast(caller);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    Optional<Peer> caller =
        Optional.ofNullable(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION))
            .flatMap(Callers::identify);
    if (caller.isEmpty()) {
      call.close(
          Status.UNAUTHENTICATED.withDescription("a Postern service's certificate is required"),
          new Metadata());
      return new ServerCall.Listener<>() {};
    }
    return Contexts.interceptCall(
        Context.current().withValue(CALLER, caller.get()), timed(call), headers, next);
  }

  private static <Q, R> ServerCall<Q, R> timed(ServerCall<Q, R> call) {
    Timer.Sample begun = Timer.start();
    return new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
      @Override
      public void close(Status status, Metadata trailers) {
        String method = getMethodDescriptor().getFullMethodName();
        begun.stop(
            Metrics.timer(
                "postern.peer.calls", "method", method, "status", status.getCode().name()));
        super.close(status, trailers);
      }
    };
  }

  private static Optional<Peer> identify(SSLSession session) {
    try {
      return Peer.certifiedBy((X509Certificate) session.getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException _) {
      return Optional.empty();
    }
  }
}
