package dev.postern.node.proxy.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import dev.postern.node.proxy.credential.Calls;
import dev.postern.node.proxy.upstream.Futures;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.CallbackUrl;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Reason;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.smallrye.faulttolerance.api.TypedGuard;
import jakarta.enterprise.util.TypeLiteral;
import java.io.Reader;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One sandbox's calls to callbacks and token endpoints. They fail closed. */
public final class OwnCalls implements Calls {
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
    private final TypedGuard<CompletionStage<Boolean>> guard =
        TypedGuard.create(new TypeLiteral<CompletionStage<Boolean>>() {})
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

  /** The origins must be the proxy's own, not those that the sandbox's requests use. */
  public OwnCalls(Origins origins, Retries retries) {
    this.origins = origins;
    this.retries = retries;
    loop = origins.loop();
  }

  @Override
  public <T> Future<T> post(
      String failure, CallbackUrl url, Consumer<HttpHeaders> head, byte[] body, Reader<T> read) {
    Promise<T> result = loop.newPromise();
    Consumer<String> fail =
        why -> result.tryFailure(new Refused(Reason.CREDENTIAL_FAILED, failure + ": " + why));
    Future<?> deadline =
        loop.schedule(
            () -> fail.accept("no answer in " + DEADLINE_SECONDS + " s"),
            DEADLINE_SECONDS,
            SECONDS);
    result.addListener(_ -> deadline.cancel(false));
    Supplier<Future<Boolean>> attempt =
        () -> {
          var to = new Origins.Key(url.destination(), url.tls(), url.tls());
          Future<OwnCall.Reply> reply = OwnCall.send(origins, to, request(url, head, body), body);
          result.addListener(_ -> reply.cancel(false));
          return Futures.map(loop, reply, got -> result.trySuccess(read(got, read)));
        };
    retries
        .guard
        .get(() -> onLoop(() -> result.isDone() ? loop.newSucceededFuture(false) : attempt.get()))
        .whenCompleteAsync(
            (_, cause) -> {
              if (cause != null) {
                Throwable root = Throwables.getRootCause(cause);
                fail.accept(
                    root instanceof InvalidInput
                        ? String.valueOf(root.getMessage())
                        : Refused.explain(root, url.destination()).message());
              }
            },
            loop);
    return result;
  }

  private CompletionStage<Boolean> onLoop(Supplier<Future<Boolean>> work) {
    var stage = new CompletableFuture<Boolean>();
    loop.execute(() -> {
      Future<Boolean> done = work.get();
      done.addListener(_ -> {
        if (done.isSuccess()) {
          stage.complete(true);
        } else {
          stage.completeExceptionally(done.cause());
        }
      });
    });
    return stage;
  }

  private static HttpRequest request(CallbackUrl url, Consumer<HttpHeaders> headers, byte[] body) {
    var head = new DefaultHttpRequest(HTTP_1_1, HttpMethod.POST, url.target());
    headers.accept(
        head.headers()
            .set(HOST, url.destination().authority(url.tls()))
            .set(HttpHeaderNames.USER_AGENT, "postern")
            .setInt(CONTENT_LENGTH, body.length));
    return head;
  }

  private static <T> T read(OwnCall.Reply reply, Reader<T> reader) {
    if (reply.status == 408 || reply.status == 429 || reply.status >= 500) {
      throw new Refused(
          Reason.UPSTREAM_FAILED, reader.describe(reply.status, reply.body.toByteArray()));
    }
    return reader.read(reply.status, reply.body.toByteArray());
  }
}
