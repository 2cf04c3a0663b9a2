package dev.postern.secrets.vault;

import io.grpc.Status;

/**
 * The time after which a write is not sent to Vault. By then its caller has given up, and a replica
 * that has stalled would undo whatever was written since.
 */
public record Expiry(long epochMillis) {
  void check() {
    if (epochMillis != 0 && System.currentTimeMillis() > epochMillis) {
      throw Status.DEADLINE_EXCEEDED
          .withDescription("the write came too late, or this service's clock is ahead of the API's")
          .asRuntimeException();
    }
  }
}
