package dev.postern.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import java.util.List;

/** The user who is asked for | a sandbox's passwd | its group file. */
public final class AccountFuzzer {
  private AccountFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 3).stream().map(Fuzz::text).toList();
    Account account;
    try {
      account = Account.resolve(fields.get(0), fields.get(1), fields.get(2));
    } catch (CommandException _) {
      return;
    }
    assertThat(account.uid()).isNotNegative();
    assertThat(account.gid()).isNotNegative();
    assertThat(account.groups()).allMatch(id -> id >= 0);
    assertThat(account.home()).startsWith("/");
    assertThat(account.name() + account.home()).doesNotContain("\0", "\n");
    if (fields.get(0).matches("[0-9]{1,9}")) {
      assertThat(account.uid()).isEqualTo(Integer.parseInt(fields.get(0)));
    }
  }
}
