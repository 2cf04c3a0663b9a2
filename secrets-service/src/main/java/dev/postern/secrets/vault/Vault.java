package dev.postern.secrets.vault;

import static java.util.Objects.requireNonNullElse;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.micrometer.core.instrument.Metrics;
import io.quarkus.vault.client.VaultClientException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jboss.logging.Logger;

/** Waits for Vault, and turns its failures into statuses that quote nothing that it sent. */
public final class Vault {
  private static final Logger LOG = Logger.getLogger(Vault.class);

  private Vault() {}

  public static <T> T await(CompletionStage<T> call) {
    try {
      return call.toCompletableFuture().join();
    } catch (CompletionException e) {
      throw statusOf(e.getCause() == null ? e : e.getCause());
    }
  }

  /**
   * A 404 with a message is about the mount. A delete that was cut short leaves a name with no
   * data.
   */
  static boolean isNotFound(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (!(cause instanceof VaultClientException e) || e.getStatus() == null) {
      return false;
    }
    List<String> errors = requireNonNullElse(e.getErrors(), List.of());
    return e.getStatus() == 404
        ? errors.isEmpty()
        : errors.toString().contains("could not find version data");
  }

  private static StatusRuntimeException statusOf(Throwable failure) {
    Metrics.counter("postern.vault.failures").increment();
    if (!(failure instanceof VaultClientException e) || e.getStatus() == null) {
      LOG.warnf("Vault gave no usable answer: %s", failure.getClass().getName());
      return Status.UNAVAILABLE.withDescription("Vault does not answer").asRuntimeException();
    }
    LOG.warnf("Vault answered %s to %s: %s", e.getStatus(), e.getRequestPath(), e.getErrors());
    Status status =
        switch (e.getStatus()) {
          case 400 -> Status.INVALID_ARGUMENT.withDescription("Vault refused the request");
          case 403 -> Status.UNAVAILABLE.withDescription("Vault refused this service's token");
          case 404 -> Status.UNAVAILABLE.withDescription("Vault lacks Postern's stores");
          default ->
              Status.UNAVAILABLE.withDescription(
                  String.valueOf(e.getErrors()).contains("no space left")
                      ? "Vault's disk is full"
                      : "Vault is sealed or failing");
        };
    return status.asRuntimeException();
  }
}
