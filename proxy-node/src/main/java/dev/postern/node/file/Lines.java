package dev.postern.node.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Finds the lines of a file that hold some text, as the file is read. A line of any length is
 * searched whole, and only its start is kept. Strings here hold one byte in each character.
 */
final class Lines {
  static final int MAX_LINE_BYTES = 2_000;

  /** Takes a matching line, and says whether it wants more. */
  interface Reader {
    boolean take(long number, String text);
  }

  private final String wanted;
  private final Reader reader;
  private long number = 1;

  // Of the line that is not finished yet: its start, and as much of its end as could start a match.
  private final StringBuilder head = new StringBuilder();
  private String tail = "";
  private boolean found;

  Lines(String wanted, Reader reader) {
    this.wanted = new String(wanted.getBytes(UTF_8), ISO_8859_1);
    this.reader = reader;
  }

  /** Reads a file's next bytes, or none for its end. False once there is no use in reading on. */
  boolean read(byte[] chunk, int length) {
    if (length == 0) {
      endLine();
      return false;
    }
    String text = tail + new String(chunk, 0, length, ISO_8859_1);
    if (text.indexOf(0) >= 0) {
      return false; // A binary file.
    }
    int start = tail.length();
    int hit = text.indexOf(wanted);
    for (int end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
      if (hit >= 0 && hit < end) {
        found = true;
        hit = text.indexOf(wanted, end);
      }
      if (found) {
        keep(text, start, end);
      }
      if (!endLine()) {
        return false;
      }
    }
    found |= hit >= 0;
    keep(text, start, text.length());
    tail =
        text.substring(Math.max(text.lastIndexOf('\n') + 1, text.length() - wanted.length() + 1));
    return true;
  }

  private void keep(String text, int start, int end) {
    head.append(text, start, Math.min(end, start + MAX_LINE_BYTES - head.length()));
  }

  private boolean endLine() {
    boolean more = true;
    if (found) {
      String line = new String(head.toString().getBytes(ISO_8859_1), UTF_8);
      more = reader.take(number, line.endsWith("\r") ? line.substring(0, line.length() - 1) : line);
    }
    number++;
    found = false;
    head.setLength(0);
    return more;
  }
}
