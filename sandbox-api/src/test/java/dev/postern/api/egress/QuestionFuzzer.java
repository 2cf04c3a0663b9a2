package dev.postern.api.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.api.Fuzz;
import dev.postern.policy.Destination;

/** The body of an {@code explain}. */
public final class QuestionFuzzer {
  private QuestionFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Fuzz.accepted(() -> Question.read(Fuzz.json(input)).build())
        .ifPresent(question -> {
          assertThat(Destination.parse(question.getDestination(), 0))
              .hasToString(question.getDestination());
          assertThat(question.getDestination()).matches(".+:[1-9]\\d*");
          assertThat(question.getTarget()).startsWith("/").doesNotContain("#");
        });
  }
}
