package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import dev.postern.node.proxy.credential.Callback;
import dev.postern.node.proxy.credential.CallbackReply;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Reason;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.smallrye.faulttolerance.api.TypedGuard;
import jakarta.enterprise.util.TypeLiteral;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Asks one sandbox's callbacks for headers, and fails closed. */
public final class Callbacks {
  private static final int DEADLINE_SECONDS = 10;

  /** What another try might not meet. */
  private static final Set<Reason> PASSING =
      Set.of(
          Reason.DNS_FAILED,
          Reason.CONNECT_FAILED,
          Reason.TIMED_OUT,
          Reason.UPSTREAM_TLS_FAILED,
          Reason.UPSTREAM_FAILED);

  /** Retries with jitter. One serves the whole node. */
  public static final class Retries {
    private final TypedGuard<CompletionStage<Credential.Headers>> guard =
        TypedGuard.create(new TypeLiteral<CompletionStage<Credential.Headers>>() {})
            .withRetry()
            .whenException(failure ->
                failure instanceof Refused refused && PASSING.contains(refused.refusal().reason()))
            .maxRetries(3)
            .delay(200, ChronoUnit.MILLIS)
            .jitter(100, ChronoUnit.MILLIS)
            .withExponentialBackoff()
            .done()
            .done()
            .build();
  }

  private final Origins origins;
  private final Retries retries;
  private final EventLoop loop;

  /** The origins must be the proxy's own: the sandbox has no way to a callback's URL. */
  public Callbacks(Origins origins, Retries retries) {
    this.origins = origins;
    this.retries = retries;
    loop = origins.loop();
  }

  /** Fails with {@link Refused}. */
  Future<Credential.Headers> cached(Callback callback, Destination destination) {
    return callback
        .cache()
        .get(destination, () -> call(callback, CallbackBody.of(callback, destination)));
  }

  /** Fails with {@link Refused}. */
  Future<Credential.Headers> call(Callback callback, byte[] body) {
    Promise<Credential.Headers> result = loop.newPromise();
    Future<?> deadline =
        loop.schedule(
            () -> result.tryFailure(failure("no answer in " + DEADLINE_SECONDS + " s")),
            DEADLINE_SECONDS,
            SECONDS);
    result.addListener(_ -> deadline.cancel(false));
    retries
        .guard
        .get(() -> {
          var attempt = new CompletableFuture<Credential.Headers>();
          loop.execute(() -> attempt(callback, body, result, attempt));
          return attempt;
        })
        .whenCompleteAsync(
            (headers, cause) -> {
              if (cause == null) {
                result.trySuccess(headers);
              } else {
                Throwable root = Throwables.getRootCause(cause);
                result.tryFailure(
                    failure(
                        root instanceof InvalidInput
                            ? String.valueOf(root.getMessage())
                            : Refused.explain(root, callback.url().destination()).message()));
              }
            },
            loop);
    return result;
  }

  private void attempt(
      Callback callback,
      byte[] body,
      Future<?> whole,
      CompletableFuture<Credential.Headers> attempt) {
    if (whole.isDone()) {
      attempt.cancel(false);
      return;
    }
    var to =
        new Origins.Key(callback.url().destination(), callback.url().tls(), callback.url().tls());
    Future<OwnCall.Reply> reply = OwnCall.send(origins, to, head(callback, body), body);
    whole.addListener(_ -> reply.cancel(false));
    Future<Credential.Headers> headers =
        Futures.then(loop, reply, got -> loop.newSucceededFuture(read(got)));
    headers.addListener(_ -> {
      if (headers.isSuccess()) {
        attempt.complete(headers.getNow());
      } else {
        attempt.completeExceptionally(headers.cause());
      }
    });
  }

  private static HttpRequest head(Callback callback, byte[] body) {
    var head = new DefaultHttpRequest(HTTP_1_1, HttpMethod.POST, callback.url().target());
    head.headers()
        .set(HOST, callback.url().destination().authority(callback.url().tls()))
        .set(HttpHeaderNames.USER_AGENT, "postern")
        .set(CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
        .setInt(CONTENT_LENGTH, body.length);
    callback.requestHeaders().setIn(head.headers());
    head.headers().set("X-LangSmith-Signature-JWT", callback.signer().sign(body, Instant.now()));
    return head;
  }

  private static Credential.Headers read(OwnCall.Reply reply) {
    if (reply.status == 429 || reply.status >= 500) {
      throw new Refused(Reason.UPSTREAM_FAILED, "it answered " + reply.status);
    }
    if (reply.status / 100 != 2) {
      throw new InvalidInput("it answered " + reply.status);
    }
    return CallbackReply.parse(reply.body.toByteArray());
  }

  private static Refused failure(String why) {
    return new Refused(Reason.CALLBACK_FAILED, "callback resolution failed: " + why);
  }
}
