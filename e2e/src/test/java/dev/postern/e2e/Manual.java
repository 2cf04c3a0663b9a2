package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

/** The examples in {@code docs}, so that tests run what readers copy. */
final class Manual {
  private Manual() {}

  /** The first block of code in a language, in the section with this heading. */
  static String example(String page, String heading, String language) {
    String text = Host.read(Stack.CHECKOUT.resolve("docs/" + page + ".md"));
    String section = between(text + "\n## ", "\n## " + heading + "\n", "\n## ");
    return between(section, "```" + language + "\n", "```");
  }

  private static String between(String text, String start, String end) {
    assertThat(text).contains(start);
    int from = text.indexOf(start) + start.length();
    return text.substring(from, text.indexOf(end, from));
  }
}
