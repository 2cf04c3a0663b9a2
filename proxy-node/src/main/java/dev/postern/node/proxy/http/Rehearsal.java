package dev.postern.node.proxy.http;

import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.upstream.Dialer;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.node.proxy.upstream.Resolver;
import dev.postern.policy.Address;
import dev.postern.policy.AddressGuard;
import dev.postern.policy.Decision;
import dev.postern.policy.Destination;
import dev.postern.policy.Host;
import dev.postern.policy.HostName;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Policy;
import dev.postern.policy.Refusal;
import dev.postern.policy.Rule;
import dev.postern.policy.TlsDecision;
import dev.postern.policy.Verdict;
import dev.postern.proto.ExplainRequest;
import dev.postern.proto.Explanation;
import io.grpc.Status;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Arrays;
import java.util.List;

/**
 * Takes a request through the decisions that a connection and its {@link Exchange} would, and sends
 * nothing. So it looks no name up, and asks no callback.
 */
public record Rehearsal(Policy<Credential> policy, AddressGuard guard) {
  public Explanation of(ExplainRequest request) {
    var answer = Explanation.newBuilder().setReason(policy.access().allowance());
    try {
      connect(policy.decide(Destination.parse(request.getDestination(), 0)), request, answer);
    } catch (Refused e) {
      Refusal why = e.refusal();
      answer
          .setDenied(true)
          .setReason(why.reason().code())
          .setMessage(why.message())
          .clearHeaders();
    }
    return answer.build();
  }

  private void connect(
      Verdict<Credential> verdict, ExplainRequest request, Explanation.Builder answer) {
    Host host = verdict.destination().host();
    switch (verdict.route()) {
      case RESET -> Refused.ifPresent(verdict.refusal());
      case RAW -> relay(verdict, answer);
      case WEB, WEB_OR_RAW -> {
        switch (request.getProtocol()) {
          case PROTOCOL_HTTP -> judge(verdict, request, false, answer);
          case PROTOCOL_OTHER, UNRECOGNIZED -> {
            if (verdict.route() == Verdict.Route.WEB) {
              throw Inbound.notHttp(verdict.destination());
            }
            relay(verdict, answer);
          }
          case PROTOCOL_HTTPS -> {
            switch (verdict.onTls(host instanceof HostName ? host.toString() : null)) {
              case TlsDecision.Decrypt _ -> judge(verdict, request, true, answer);
              case TlsDecision.PassThrough _ -> relay(verdict, answer);
              case TlsDecision.Explain(Host _, Refusal why) -> throw new Refused(why);
              case TlsDecision.Alert(Refusal why) -> throw new Refused(why);
            }
          }
        }
      }
    }
  }

  private void relay(Verdict<Credential> verdict, Explanation.Builder answer) {
    dial(verdict);
    answer.setMessage("it is relayed as it is, and gets no credential");
  }

  private void judge(
      Verdict<Credential> verdict, ExplainRequest asked, boolean tls, Explanation.Builder answer) {
    Inbound request =
        Inbound.read(head(asked, verdict.destination(), tls), verdict.destination(), tls);
    switch (verdict.onRequest(request)) {
      case Decision.Deny<Credential>(Refusal why) -> throw new Refused(why);
      case Decision.Forward<Credential> forward -> {
        answer.setRule(forward.ruleName());
        HttpRequest head = request.outbound(forward);
        for (Rule<Credential> rule : Arrays.asList(forward.rule(), forward.cloud())) {
          boolean authorized =
              answer.getHeadersList().stream().anyMatch("Authorization"::equalsIgnoreCase);
          if (rule != null && !authorized) {
            answer.addAllHeaders(
                rule.credential().rehearse(head, forward.upstream().destination()));
          }
        }
        dial(forward.upstream());
        answer.setMessage(
            (forward.tls() == tls ? "it is sent" : "it is sent to port 443, over TLS")
                + (answer.getRule().isEmpty()
                    ? ", with no credential"
                    : ", under " + InvalidInput.quote(answer.getRule())));
      }
    }
  }

  private void dial(Verdict<Credential> verdict) {
    List<Address> known = Resolver.withoutLookUp(verdict.destination().host());
    Dialer.permitted(verdict, known, guard);
  }

  private static HttpRequest head(ExplainRequest asked, Destination destination, boolean tls) {
    try {
      var head =
          new DefaultHttpRequest(
              HttpVersion.HTTP_1_1, HttpMethod.valueOf(asked.getMethod()), asked.getTarget());
      head.headers().set(HttpHeaderNames.HOST, destination.authority(tls));
      asked.getHeadersMap().forEach(head.headers()::set);
      return head;
    } catch (IllegalArgumentException _) {
      throw Status.INVALID_ARGUMENT
          .withDescription("no client could send this request")
          .asRuntimeException();
    }
  }
}
