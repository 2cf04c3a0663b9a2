package dev.postern.api.snapshot;

import com.google.common.base.Ascii;
import dev.postern.api.http.Field;
import dev.postern.api.sandbox.Names;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A snapshot's name, with the tag that was written after it, if one was. */
record TaggedName(String name, Optional<String> tag) {
  static final String SYSTEM = "system/";

  private static final int MAX_LENGTH = 255;
  private static final Pattern NAME = Pattern.compile(ImageName.PATH);

  /** As a look-up gives it. Empty if no snapshot could have it. */
  static Optional<TaggedName> parse(String typed) {
    String[] parts = typed.strip().split(":", 2);
    String name = Ascii.toLowerCase(parts[0]);
    Optional<String> tag = Stream.of(parts).skip(1).findFirst();
    return name.length() <= MAX_LENGTH
            && NAME.matcher(name).matches()
            && tag.orElse(ImageName.LATEST).matches(ImageName.TAG)
        ? Optional.of(new TaggedName(name, tag))
        : Optional.empty();
  }

  /** That of a new snapshot. */
  static TaggedName read(Field body) {
    Field field = body.get("name");
    TaggedName given =
        parse(field.text())
            .orElseThrow(() ->
                field.invalid(
                    "must be at most "
                        + MAX_LENGTH
                        + " letters and digits, in parts joined by '.', '_', '-' or '/'"));
    if (given.name.startsWith(SYSTEM) || Names.looksLikeId(given.name)) {
      throw field.invalid(
          "may not start with " + SYSTEM + ", which is read-only, or look like an id");
    }
    String tag = body.get("tag").optional(Field::text).orElse("").strip();
    if (tag.isEmpty()) {
      return given;
    }
    if (!tag.matches(ImageName.TAG) || !given.tag.orElse(tag).equals(tag)) {
      throw body.get("tag")
          .invalid(
              "must be 1 to 128 letters, digits, '.', '_' or '-', and agree with a tag in the name");
    }
    return new TaggedName(given.name, Optional.of(tag));
  }

  String tagOrLatest() {
    return tag.orElse(ImageName.LATEST);
  }
}
