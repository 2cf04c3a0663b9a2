package dev.postern.api.node;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A machine that hosts sandboxes, as its last heartbeat described it. */
@Entity
public class Node {
  @Id public String id;
  public String address;

  public NodeAddress where() {
    return new NodeAddress(id, address);
  }
}
