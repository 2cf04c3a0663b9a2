package dev.postern.node.sandbox;

import java.time.Duration;

/** Whether a sandbox is in use, and since when it has not been. */
final class Activity {
  private int uses;
  private long since = System.nanoTime();
  private boolean over;

  /** False if it has been found idle, and so is about to stop. */
  synchronized boolean begin() {
    if (!over) {
      uses++;
    }
    return !over;
  }

  synchronized void end() {
    uses--;
    touch();
  }

  synchronized void touch() {
    since = System.nanoTime();
  }

  /** Once this is true, no use begins. A limit of zero is none. */
  synchronized boolean endIfIdleFor(Duration limit) {
    over |= !limit.isZero() && uses == 0 && System.nanoTime() - since >= limit.toNanos();
    return over;
  }
}
