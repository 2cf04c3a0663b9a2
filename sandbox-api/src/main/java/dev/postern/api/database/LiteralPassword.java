package dev.postern.api.database;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Expressions;

/** A password may hold what looks like an expression, and an error would quote that part. */
public final class LiteralPassword implements ConfigSourceInterceptor {
  @Override
  public ConfigValue getValue(ConfigSourceInterceptorContext rest, String name) {
    return name.equals("quarkus.datasource.password")
        ? Expressions.withoutExpansion(() -> rest.proceed(name))
        : rest.proceed(name);
  }
}
