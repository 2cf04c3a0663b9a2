package dev.postern.e2e;

import java.util.concurrent.Callable;

/** No test can mend a failure of its harness, so the harness declares none. */
public final class Unchecked {
  private Unchecked() {}

  public static <T> T get(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
