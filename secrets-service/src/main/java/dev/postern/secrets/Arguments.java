package dev.postern.secrets;

import dev.postern.policy.InvalidInput;
import io.grpc.Status;
import java.util.UUID;
import java.util.function.Function;

/** Whatever becomes part of a Vault path is parsed first, so that no caller can steer one. */
final class Arguments {
  private Arguments() {}

  static UUID registry(String id) {
    return parse("registry_id", id, UUID::fromString);
  }

  static <I, T> T parse(String field, I given, Function<I, T> parser) {
    try {
      return parser.apply(given);
    } catch (IllegalArgumentException | InvalidInput _) {
      throw Status.INVALID_ARGUMENT.withDescription(field + " is malformed").asRuntimeException();
    }
  }
}
