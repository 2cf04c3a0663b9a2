package dev.postern.node.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private static int takeAll(Budget.Share share) {
    int taken = 0;
    while (share.take(1).isEmpty()) {
      taken++;
    }
    return taken;
  }

  @Test
  void oneSandboxHasAStatedLimitAndGetsBackWhatItCloses() {
    Budget.Share share = Budget.ofSockets(1 << 20).new Share();

    assertThat(takeAll(share)).isEqualTo(8_192);
    assertThat(share.take(1).orElseThrow().message()).contains("may have is 8192");
    share.giveBack(1);
    assertThat(takeAll(share)).isOne();
  }

  @Test
  void greedySandboxesLeaveRoomForTheNext() {
    var budget = Budget.ofSockets(20_000);

    List<Integer> taken = Stream.generate(() -> takeAll(budget.new Share())).limit(6).toList();

    assertThat(taken.getLast()).isGreaterThan(100);
    assertThat(taken.stream().mapToInt(Integer::intValue).sum()).isLessThan(15_000);
  }
}
