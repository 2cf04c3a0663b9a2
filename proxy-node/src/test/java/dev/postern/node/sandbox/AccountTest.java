package dev.postern.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class AccountTest {
  private static final String PASSWD =
      "root:x:0:0::/root:/bin/sh\r\nbroken\ndev:x:1000:100:Dev:/home/dev:\nodd:x:1:y:::\n";
  private static final String GROUP = "users:x:100:\nteam:x:77:other,dev\n";

  @Test
  void aNameAndItsNumberAreTheSameUser() {
    var dev = new Account("dev", 1000, 100, List.of(77), "/home/dev");

    assertThat(List.of("dev", "1000", " dev ", "dev:")).map(AccountTest::resolve).containsOnly(dev);
  }

  @Test
  void aGroupReplacesTheUsersOwn() {
    var dev = new Account("dev", 1000, 77, List.of(), "/home/dev");

    assertThat(List.of("dev:team", "1000:77")).map(AccountTest::resolve).containsOnly(dev);
  }

  @Test
  void onlyANumberMayBeUnlisted() {
    assertThat(resolve("5:6")).isEqualTo(new Account("5", 5, 6, List.of(), "/"));
    assertThatThrownBy(() -> resolve("odd")).hasMessageEndingWith("the sandbox has no user 'odd'");
    assertThatThrownBy(() -> resolve("-1")).hasMessageEndingWith("the sandbox has no user '-1'");
    assertThatThrownBy(() -> resolve("dev:x")).hasMessageEndingWith("the sandbox has no group 'x'");
  }

  @Property(seed = "1", tries = 500)
  void aNumberIsThatUserWhateverTheFilesHold(
      @ForAll @IntRange(max = 11) int uid,
      @ForAll @Chars({':', ':', '0', '1', '\n', ',', 'a', '-', '\0'}) String file) {
    Account account = Account.resolve(Integer.toString(uid), file, file);

    assertThat(account.uid()).isEqualTo(uid);
    assertThat(account.gid()).isNotNegative();
    assertThat(account.name() + account.home()).doesNotContain("\0");
  }

  private static Account resolve(String user) {
    return Account.resolve(user, PASSWD, GROUP);
  }
}
