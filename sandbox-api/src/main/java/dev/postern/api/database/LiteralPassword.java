package dev.postern.api.database;

import com.google.common.base.CharMatcher;
import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Takes the database's password as it is, but for the line end that a file gives it. It may hold
 * what looks like an expression, and an error would quote that part.
 */
public final class LiteralPassword implements ConfigSourceInterceptor {
  @Override
  public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext rest, String name) {
    if (!name.equals("quarkus.datasource.password")) {
      return rest.proceed(name);
    }
    ConfigValue given = Expressions.withoutExpansion(() -> rest.proceed(name));
    return given == null || given.getValue() == null
        ? given
        : given.withValue(CharMatcher.anyOf("\r\n").trimTrailingFrom(given.getValue()));
  }
}
