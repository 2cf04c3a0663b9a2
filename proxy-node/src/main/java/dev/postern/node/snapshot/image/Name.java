package dev.postern.node.snapshot.image;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A path in an image, from its root, with no {@code .} or {@code ..} in it. */
record Name(List<String> parts) {
  static final Name ROOT = new Name(List.of());

  private static final int MAX_LENGTH = 4_095;
  private static final int MAX_DEPTH = 256;

  /** Where a path leads from here, going by its text. Throws if it climbs out of the root. */
  Name resolve(String path) throws IOException {
    var result = new ArrayList<>(path.startsWith("/") ? List.<String>of() : parts);
    for (String part : Splitter.on('/').omitEmptyStrings().split(path)) {
      if (part.equals("..")) {
        if (result.isEmpty()) {
          throw new IOException(quote(path) + " leaves the image's root");
        }
        result.removeLast();
      } else if (!part.equals(".")) {
        result.add(part);
      }
    }
    if (path.length() > MAX_LENGTH || result.size() > MAX_DEPTH || path.indexOf(0) >= 0) {
      throw new IOException(
          "a path has at most %d characters and %d parts, and no NUL"
              .formatted(MAX_LENGTH, MAX_DEPTH));
    }
    return new Name(result);
  }

  boolean isRoot() {
    return parts.isEmpty();
  }

  Name parent() {
    return new Name(parts.subList(0, parts.size() - 1));
  }

  String last() {
    return parts.getLast();
  }

  @Override
  public String toString() {
    return "/" + String.join("/", parts);
  }
}
