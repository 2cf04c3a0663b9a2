package dev.postern.node.proxy.upstream;

import com.google.common.base.Splitter;
import dev.postern.policy.InvalidInput;
import java.util.List;
import java.util.function.Function;

/** Reads the operator's lists. */
final class Settings {
  private static final Splitter ENTRIES = Splitter.onPattern("[,\\s]").omitEmptyStrings();

  private Settings() {}

  static <T> List<T> list(String setting, String text, Function<String, T> parser) {
    try {
      return ENTRIES.splitToStream(text).map(parser).toList();
    } catch (InvalidInput e) {
      throw new InvalidInput(setting + ": " + e.getMessage());
    }
  }
}
