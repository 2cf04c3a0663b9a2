package dev.postern.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What the API's fuzz targets share. */
public final class Fuzz {
  private Fuzz() {}

  /**
   * The input, cut at each {@code " | "}, with one byte in each character. Missing fields are
   * empty.
   */
  public static List<String> fields(byte[] input, int count) {
    var fields =
        new ArrayList<>(Splitter.on(" | ").limit(count).splitToList(new String(input, ISO_8859_1)));
    fields.addAll(Collections.nCopies(count - fields.size(), ""));
    return fields;
  }

  public static Field json(byte[] body) {
    return JsonBody.read(new ByteArrayInputStream(body));
  }

  /** Empty if the request is refused. */
  public static <T> Optional<T> accepted(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (ApiError _) {
      return Optional.empty();
    }
  }
}
