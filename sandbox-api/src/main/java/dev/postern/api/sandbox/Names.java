package dev.postern.api.sandbox;

import dev.postern.api.http.Field;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A sandbox's name is its host name, and stands in URLs wherever its id can. */
public final class Names {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private static final Set<String> ROUTES =
      Set.of("boxes", "batch-delete", "snapshots", "snapshots-by-name", "registries");

  /** The SDKs build a Dockerfile in a box so named, and would not say why that fails here. */
  private static final Pattern BUILDER = Pattern.compile("snapshot-builder-[0-9a-f]{12}");

  private Names() {}

  static Optional<String> read(Field field) {
    String name = field.optional(Field::text).orElse("").strip();
    if (name.isEmpty()) {
      return Optional.empty();
    }
    if (!isWellFormed(name)) {
      throw field.invalid(
          "must be 1 to 63 letters, digits, '.', '_' or '-', and start with a letter or digit");
    }
    if (ROUTES.contains(name)) {
      throw field.invalid("is the name of a route");
    }
    if (BUILDER.matcher(name).matches()) {
      throw field.invalid(
          "is how the SDKs start a Dockerfile build, which is not supported;"
              + " push the image to a registry, and create the snapshot from that");
    }
    return Optional.of(name);
  }

  static boolean isWellFormed(String nameOrId) {
    return NAME.matcher(nameOrId).matches();
  }

  public static boolean looksLikeId(String nameOrId) {
    return ID.matcher(nameOrId).matches();
  }
}
