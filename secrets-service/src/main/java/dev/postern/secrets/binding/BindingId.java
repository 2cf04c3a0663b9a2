package dev.postern.secrets.binding;

import java.util.UUID;

/** Names one binding. A sandbox has a new one for each config, so that two can overlap. */
public record BindingId(UUID sandbox, UUID nonce) {
  public static BindingId parse(String text) {
    String[] parts = text.split("/", -1);
    if (parts.length != 2) {
      throw new IllegalArgumentException("a binding's id is SANDBOX_ID/NONCE");
    }
    return new BindingId(UUID.fromString(parts[0]), UUID.fromString(parts[1]));
  }
}
