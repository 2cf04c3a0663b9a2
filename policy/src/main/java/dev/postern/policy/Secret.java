package dev.postern.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A value that can't print itself. Searching for {@code reveal()} finds every use. */
public final class Secret {
  private final byte[] value;

  public Secret(byte[] value) {
    this.value = value.clone();
  }

  public static Secret of(String value) {
    return new Secret(value.getBytes(UTF_8));
  }

  public byte[] reveal() {
    return value.clone();
  }

  @Override
  public String toString() {
    return "Secret[redacted]";
  }
}
