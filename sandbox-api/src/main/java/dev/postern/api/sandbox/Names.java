package dev.postern.api.sandbox;

import dev.postern.api.http.Field;
import java.util.UUID;
import java.util.regex.Pattern;

/** A sandbox's name is its host name, and stands in URLs wherever its id can. */
final class Names {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Names() {}

  /** With none given, one is made from the id. */
  static String read(Field field, UUID id) {
    String name = field.optional(Field::text).orElse("").strip();
    if (name.isEmpty()) {
      return "box-" + id.toString().substring(24);
    }
    if (!isWellFormed(name)) {
      throw field.invalid(
          "must be 1 to 63 letters, digits, '.', '_' or '-', and start with a letter or digit");
    }
    if (name.equals("boxes") || name.equals("batch-delete")) {
      throw field.invalid("is the name of a route");
    }
    return name;
  }

  static boolean isWellFormed(String nameOrId) {
    return NAME.matcher(nameOrId).matches();
  }

  static boolean looksLikeId(String nameOrId) {
    return ID.matcher(nameOrId).matches();
  }
}
