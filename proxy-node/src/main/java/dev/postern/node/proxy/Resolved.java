package dev.postern.node.proxy;

import dev.postern.node.Proxy;
import dev.postern.node.proxy.credential.Credential;
import dev.postern.node.proxy.credential.Policies;
import dev.postern.policy.Policy;
import dev.postern.proto.ResolveReply;
import dev.postern.proto.RuleSet;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** A rule set with its secrets filled in. It holds them, and so doesn't print. */
final class Resolved {
  private static final Logger LOG = Logger.getLogger(Resolved.class);

  /** Gives a binding's values. It blocks. */
  interface Source {
    ResolveReply resolve(String bindingId);
  }

  private final Source source;
  private final RuleSet credentials;
  private final ResolveReply values;
  private final Policy<Credential> policy;

  private Resolved(
      Source source, RuleSet credentials, ResolveReply values, Policy<Credential> lists) {
    this.source = source;
    this.credentials = credentials;
    this.values = values;
    policy = Policies.withCredentials(lists, credentials, values);
  }

  static Resolved of(RuleSet rules, Source source) {
    RuleSet credentials = rules.toBuilder().clearAccess().clearNoProxy().build();
    return new Resolved(
        source, credentials, readUnlessLost(rules, source), Policies.ofLists(rules));
  }

  Resolved after(Proxy.Rotation rotation) {
    Supplier<ResolveReply> own = () -> read(credentials, source);
    ResolveReply fresh =
        values.getScope().isEmpty() ? own.get() : rotation.share(values.getScope(), own);
    ResolveReply.Builder next = values.toBuilder().clearWorkspaceSecrets().clearWithheld();
    next.putAllWorkspaceSecrets(fresh.getWorkspaceSecretsMap())
        .putAllWithheld(fresh.getWithheldMap());
    return new Resolved(source, credentials, next.build(), policy);
  }

  Policy<Credential> policy() {
    return policy;
  }

  /** If Vault and the database were restored from different moments, only the rules need fail. */
  private static ResolveReply readUnlessLost(RuleSet rules, Source source) {
    try {
      return read(rules, source);
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.NOT_FOUND) {
        throw e;
      }
      LOG.warnf(
          "Vault lacks the binding %s: its sandbox needs its proxy_config sent again",
          rules.getBindingId());
      return ResolveReply.getDefaultInstance();
    }
  }

  private static ResolveReply read(RuleSet rules, Source source) {
    return rules.getBindingId().isEmpty()
        ? ResolveReply.getDefaultInstance()
        : source.resolve(rules.getBindingId());
  }
}
