package dev.postern.e2e;

import java.nio.file.Path;

/** Requests as users copy them from the examples of the API that Postern is compatible with. */
final class Examples {
  private Examples() {}

  static String request(String name) {
    return Host.read(Path.of("src/test/resources/requests", name + ".json"));
  }
}
