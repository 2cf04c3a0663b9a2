package dev.postern.api.node;

import dev.postern.peer.Peer;

/** Which node, and the {@code host:port} at which it said that it listens. */
public record NodeAddress(String id, String address) {
  Peer peer() {
    return new Peer.Node(id);
  }
}
