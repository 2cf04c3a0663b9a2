package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a policy says of one destination. A connection asks it in this order: {@link #route}, then
 * {@link #onTls}, {@link #onRequest} for each request, and {@link #onAddresses} before a dial.
 *
 * @param refusal why access control closes the destination
 * @param noProxy whether it must never be decrypted
 * @param named whether the config names it, as the address guard asks
 * @param rules those that cover it, in order
 */
public record Verdict<C>(
    Policy<C> policy,
    Destination destination,
    Optional<Refusal> refusal,
    boolean noProxy,
    boolean named,
    List<Rule<C>> rules) {

  /** How a new connection starts. */
  public enum Route {
    RESET,
    /** Relay it byte for byte. */
    RAW,
    /** It must speak TLS or HTTP. A denied one is read only so that it can be told why. */
    WEB,
    /** Its port is in the allow list, so it may also speak anything else. */
    WEB_OR_RAW
  }

  public Route route() {
    if (refusal.isPresent()) {
      return destination.isWeb() ? Route.WEB : Route.RESET;
    }
    if (!destination.isWeb() && rules.isEmpty()) {
      return Route.RAW;
    }
    return policy.access() instanceof Access.AllowList list && list.opensPort(destination)
        ? Route.WEB_OR_RAW
        : Route.WEB;
  }

  /** The same, but refusing every request. */
  public Verdict<C> refusing(Refusal why) {
    return new Verdict<>(policy, destination, Optional.of(why), noProxy, named, List.of());
  }

  public TlsDecision onTls(@Nullable String serverName) {
    Host claimed;
    try {
      claimed = serverName == null ? destination.host() : Host.parse(serverName);
    } catch (InvalidInput e) {
      return new TlsDecision.Alert(new Refusal(Reason.BAD_REQUEST, "SNI: " + e.getMessage()));
    }
    Optional<Refusal> refused = checkClaim(claimed).or(this::refusal);
    if (refused.isPresent()) {
      return refuseTls(claimed, refused.get());
    }
    return rules.isEmpty()
        ? new TlsDecision.PassThrough(claimed)
        : new TlsDecision.Decrypt(claimed);
  }

  /** How to turn a TLS client away: in words where we may speak as the host, or with an alert. */
  public TlsDecision refuseTls(Host claimed, Refusal why) {
    return noProxy
            || why.reason() == Reason.WRONG_HOST
            || policy.noProxy().covers(new Destination(claimed, destination.port()))
        ? new TlsDecision.Alert(why)
        : new TlsDecision.Explain(claimed, why);
  }

  public Decision<C> onRequest(Request request) {
    Optional<Refusal> refused = checkAuthority(request.authority());
    if (refused.isPresent()) {
      return new Decision.Deny<>(refused.get());
    }
    if (request.method().equalsIgnoreCase("CONNECT")) {
      return deny(Reason.TUNNEL, "CONNECT is not needed here: connect to the host directly");
    }
    Rule<C> rule = ruleFor(request, false);
    Rule<C> cloud = ruleFor(request, true);
    if (cloud != null && !request.tls()) {
      return deny(
          Reason.CLEARTEXT_CREDENTIAL,
          "the rule %s covers this host, and only over https".formatted(quote(cloud.name())));
    }
    if (rule == null || request.tls() || rule.allowCleartext()) {
      return forward(request.tls(), rule, cloud);
    }
    if (destination.port() == Destination.HTTP) {
      Verdict<C> secure = policy.decide(new Destination(destination.host(), Destination.HTTPS));
      return secure.noProxy ? forward(false, null, null) : secure.forward(true, rule, null);
    }
    return deny(
        Reason.CLEARTEXT_CREDENTIAL,
        "the credential of %s would travel in clear: use https, or set its allow_cleartext"
            .formatted(quote(rule.name())));
  }

  /** Why a name with these addresses must not be dialled at all. */
  public Optional<Refusal> onAddresses(List<Address> addresses) {
    if (refusal.isPresent() || !(policy.access() instanceof Access.DenyList list)) {
      return refusal;
    }
    return addresses.stream()
        .flatMap(address -> list.checkListed(new Destination(address, destination.port())).stream())
        .findFirst();
  }

  private @Nullable Rule<C> ruleFor(Request request, boolean cloud) {
    // The reply to TRACE, and to IIS's TRACK, is the request.
    if (request.method().equalsIgnoreCase("TRACE") || request.method().equalsIgnoreCase("TRACK")) {
      return null;
    }
    for (Rule<C> rule : rules) {
      if (rule.cloud().isPresent() == cloud && rule.filter().passes(request)) {
        return rule;
      }
    }
    return null;
  }

  /** Why a request on this connection can't have that {@code Host}. */
  public Optional<Refusal> checkAuthority(String authority) {
    if (destination.host() instanceof HostName(String name) && name.equals(authority)) {
      return Optional.empty();
    }
    try {
      Destination claimed = Destination.parse(authority, destination.port());
      return claimed.port() == destination.port() || !(destination.host() instanceof HostName)
          ? checkClaim(claimed.host())
          : wrongHost(claimed);
    } catch (InvalidInput e) {
      return Optional.of(new Refusal(Reason.BAD_REQUEST, "Host: " + e.getMessage()));
    }
  }

  /** Holds the host that an SNI or a {@code Host} header claims against the one connected to. */
  private Optional<Refusal> checkClaim(Host claimed) {
    return switch (destination.host()) {
      case HostName name -> name.equals(claimed) ? Optional.empty() : wrongHost(claimed);
      case Address _ ->
          policy.access() instanceof Access.DenyList list
              ? list.checkListed(new Destination(claimed, destination.port()))
              : Optional.empty();
    };
  }

  private Optional<Refusal> wrongHost(Object claimed) {
    return Optional.of(
        new Refusal(
            Reason.WRONG_HOST,
            "this connection goes to %s, so it can't ask for %s".formatted(destination, claimed)));
  }

  private Decision<C> forward(boolean tls, @Nullable Rule<C> rule, @Nullable Rule<C> cloud) {
    return refusal.isPresent()
        ? new Decision.Deny<>(refusal.get())
        : new Decision.Forward<>(this, tls, rule, cloud);
  }

  private Decision<C> deny(Reason reason, String message) {
    return new Decision.Deny<>(refusal.orElse(new Refusal(reason, message)));
  }
}
