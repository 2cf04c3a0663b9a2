package dev.postern.peer;

import java.util.Optional;

/** One of Postern's processes, as the DNS name in its certificate identifies it. */
public sealed interface Peer {
  String certifiedName();

  static Optional<Peer> named(String certifiedName) {
    if (certifiedName.equals(Api.NAME)) {
      return Optional.of(new Api());
    }
    if (certifiedName.equals(Secrets.NAME)) {
      return Optional.of(new Secrets());
    }
    if (certifiedName.endsWith(Node.SUFFIX)) {
      int end = certifiedName.length() - Node.SUFFIX.length();
      return Optional.of(new Node(certifiedName.substring(0, end)));
    }
    return Optional.empty();
  }

  /** Any replica of sandbox-api. */
  record Api() implements Peer {
    private static final String NAME = "sandbox-api.postern.internal";

    @Override
    public String certifiedName() {
      return NAME;
    }
  }

  /** Any replica of secrets-service. */
  record Secrets() implements Peer {
    private static final String NAME = "secrets-service.postern.internal";

    @Override
    public String certifiedName() {
      return NAME;
    }
  }

  /** One proxy-node. Its id is a digest of its public key, so no other key can claim the name. */
  record Node(String id) implements Peer {
    private static final String SUFFIX = ".node.postern.internal";

    @Override
    public String certifiedName() {
      return id + SUFFIX;
    }
  }
}
