package dev.postern.api.http;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** Quarkus loads the naming strategy by its name, and leaves it out of a native executable. */
@RegisterForReflection(targets = PropertyNamingStrategies.SnakeCaseStrategy.class)
final class SnakeCase {
  private SnakeCase() {}
}
