package dev.postern.node.proxy.aws;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.postern.node.Fuzz;
import dev.postern.node.proxy.credential.Calls;
import dev.postern.node.proxy.credential.Headers;
import dev.postern.node.proxy.credential.Occasion;
import dev.postern.node.proxy.credential.Stamp;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.proto.AwsRule;
import io.netty.channel.EventLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.Future;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A request to sign: its host | its target | its headers, one a line | its body. */
public final class AwsFuzzer {
  private static final String SECRET_KEY = "wJalr/real+secret";
  private static final AwsCredential KEY =
      new AwsCredential(
          AwsRule.getDefaultInstance(),
          Secret.of("AKIAREAL"),
          Secret.of(SECRET_KEY),
          Optional.empty());
  private static final EventLoop LOOP = new EmbeddedChannel().eventLoop();

  private AwsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 4);
    if (fields.get(1).matches("/[!-~\\x80-\\xff]*|\\*")
        && InvalidInput.faultOf(() -> Host.parse(fields.get(0))).isEmpty()) {
      String body = fields.get(3);
      Fuzz.watch(
          () -> assertThat(sign(fields, Fuzz.pieces(body))).isEqualTo(sign(fields, List.of(body))));
    }
  }

  /** The body as it goes out, without its signatures; or why it does not. */
  private static String sign(List<String> fields, List<String> pieces) {
    var head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, fields.get(1));
    Pattern.compile("(?m)^([\\w-]+): ([!-~][ -~]*)")
        .matcher(fields.get(2))
        .results()
        .forEach(line -> head.headers().add(line.group(1), line.group(2)));
    head.headers().set("content-length", fields.get(3).length());
    var request =
        new Sent(
            head,
            new Destination(Host.parse(fields.get(0)), Destination.HTTPS),
            fields.get(3),
            Budget.ofBodies(1L << 30).new Share());
    Stamp stamp = Headers.NONE;
    try {
      stamp = KEY.stampFor(request).syncUninterruptibly().getNow();
      stamp.applyTo(head);
      if (stamp instanceof Signing && fields.get(0).equals("sts.amazonaws.com")) {
        assertThat(Splitter.onPattern("[?&]").split(head.uri() + "&" + fields.get(3)))
            .doesNotContain("Action=AssumeRole");
      }
      var sent = new StringBuilder();
      for (String piece : pieces) {
        sent.append(Fuzz.take(stamp.pass(new DefaultHttpContent(Fuzz.buffer(piece))).content()));
      }
      sent.append(Fuzz.take(stamp.pass(new DefaultLastHttpContent()).content()));
      assertThat(sent).hasSameSizeAs(fields.get(3));
      assertThat(head.toString() + sent).doesNotContain(SECRET_KEY);
      return sent.toString().replaceAll("\\p{XDigit}{64}", "");
    } catch (Refused e) {
      return e.refusal().reason().code();
    } finally {
      stamp.close();
      assertThat(request.budget.held()).isZero();
    }
  }

  private record Sent(HttpRequest head, Destination destination, String body, Budget.Share budget)
      implements Occasion {
    @Override
    public boolean tls() {
      return true;
    }

    @Override
    public EventLoop loop() {
      return LOOP;
    }

    @Override
    public Calls calls() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Future<Gathered> gather(int limit, Duration patience) {
      return LOOP.newSucceededFuture(new Gathered(() -> ByteBuffer.wrap(Fuzz.bytes(body)), true));
    }

    @Override
    public <T> Future<T> tie(Future<T> work) {
      return work;
    }
  }
}
