package dev.postern.api.http;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** What the OpenAPI description says of a route, beyond what its signature shows. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Described {
  /** The parameters that {@link ListQuery} reads. */
  String LIST =
      "page_size cursor limit offset name_contains status label created_by sort_by sort_order";

  /** An example that stands for a multipart body with one file. */
  String FILE = "file";

  String value();

  /**
   * A body that the route accepts, with each of its usual fields. Its schema is drawn from this.
   */
  String example() default "";

  /** The names of its query parameters, separated by spaces. */
  String query() default "";
}
