package dev.postern.node.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SocketBudgetTest {
  private static int takeAll(SocketBudget.Share share) {
    int taken = 0;
    while (share.take().isEmpty()) {
      taken++;
    }
    return taken;
  }

  @Test
  void oneSandboxHasAStatedLimitAndGetsBackWhatItCloses() {
    SocketBudget.Share share = new SocketBudget(1 << 20).new Share();

    assertThat(takeAll(share)).isEqualTo(SocketBudget.MAX_EACH);
    assertThat(share.take().orElseThrow().message()).contains("8192");
    share.giveBack();
    assertThat(takeAll(share)).isOne();
  }

  @Test
  void greedySandboxesLeaveRoomForTheNext() {
    var budget = new SocketBudget(20_000);

    List<Integer> taken = Stream.generate(() -> takeAll(budget.new Share())).limit(6).toList();

    assertThat(taken.getLast()).isGreaterThan(100);
    assertThat(taken.stream().mapToInt(Integer::intValue).sum()).isLessThan(15_000);
  }
}
