package dev.postern.node.sandbox.linux;

/** The node's user and group ids that a sandbox sees as 0 and up. */
public record IdRange(int first, int size) {
  /** All that an ordinary user has to give: their own id, which the node sees as root. */
  public static final IdRange SINGLE = new IdRange(0, 1);

  public boolean isSingle() {
    return equals(SINGLE);
  }
}
