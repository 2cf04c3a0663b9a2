package dev.postern.api.http;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private final Budget budget = new Budget(60);
  private final UUID greedy = UUID.randomUUID();
  private final UUID other = UUID.randomUUID();

  @Test
  void oneWorkspaceLeavesASixthToTheOthers() {
    assertThat(budget.take(greedy, 50, ZERO)).isTrue();
    assertThat(budget.take(greedy, 1, ZERO)).isFalse();
    assertThat(budget.take(other, 10, ZERO)).isTrue();
    assertThat(budget.take(other, 1, ZERO)).isFalse();
  }

  @Test
  void aCallThatWaitsGetsWhatAnotherReleases() {
    assertThat(budget.take(greedy, 40, ZERO)).isTrue();
    var waiting =
        CompletableFuture.supplyAsync(() -> budget.take(other, 40, Duration.ofSeconds(30)));

    budget.release(greedy, 40);

    assertThat(waiting).succeedsWithin(Duration.ofSeconds(10)).isEqualTo(true);
  }
}
