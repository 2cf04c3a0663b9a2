package dev.postern.api.file;

import dev.postern.proto.FileFacts;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A sandbox can give a file any time at all, and both of our formats have four-digit years. */
final class Timestamps {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);
  private static final long LATEST = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

  private Timestamps() {}

  static Instant modified(FileFacts file) {
    return Instant.ofEpochSecond(Math.clamp(file.getModifiedSeconds(), 0, LATEST));
  }

  static String lastModified(FileFacts file) {
    return HTTP_DATE.format(modified(file));
  }
}
