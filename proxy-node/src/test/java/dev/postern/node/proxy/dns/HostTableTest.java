package dev.postern.node.proxy.dns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.proxy.upstream.Budget;
import dev.postern.policy.Address;
import dev.postern.policy.HostName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostTableTest {
  @TempDir Path dir;

  private static HostName name(int number) {
    return new HostName("h" + number + ".test");
  }

  @Test
  void aDamagedLineIsPassedOver() throws IOException {
    Path journal = Files.writeString(dir.resolve("table"), "\n257 a..test;\n162140 b.test;");

    Address next = open(journal, 0).addressOf(name(1));

    assertThat(open(journal, 0).hostAt(next)).contains(name(1));
  }

  @Test
  void aTornWriteLosesOnlyItsOwnLine() throws IOException {
    Path journal = dir.resolve("table");
    Address first = open(journal, Long.MAX_VALUE).addressOf(name(1));
    Files.writeString(journal, "\n258 h2.te", StandardOpenOption.APPEND);
    Address third = open(journal, Long.MAX_VALUE).addressOf(name(3));

    var reopened = open(journal, Long.MAX_VALUE);

    assertThat(reopened.hostAt(first)).contains(name(1));
    assertThat(reopened.hostAt(third)).contains(name(3));
  }

  @Test
  void aFloodOfNamesIsBoundedAndSparesOneInUse() throws IOException {
    Path journal = dir.resolve("table");
    var table = open(journal, Long.MAX_VALUE);
    Address used = table.addressOf(name(-1));
    Address forgotten = table.addressOf(name(-2));
    Address last = used;
    for (int i = 0; i < 5 * HostTable.MAX_NAMES; i++) {
      last = table.addressOf(name(i));
      assertThat(table.hostAt(used)).isPresent();
    }

    assertThat(table.hostAt(forgotten)).isEmpty();
    assertThat(Files.readAllLines(journal)).hasSizeLessThanOrEqualTo(2 * HostTable.MAX_NAMES + 1);
    assertThat(open(journal, Long.MAX_VALUE).hostAt(last))
        .contains(name(5 * HostTable.MAX_NAMES - 1));
  }

  @Property(seed = "1", tries = 100)
  void eachNameKeepsAnAddressOfItsOwnAcrossRestarts(
      @ForAll List<@IntRange(max = 20) Integer> lookups) throws IOException {
    Path journal = Files.createTempFile("table", "");
    Map<HostName, Address> given = new HashMap<>();
    for (int number : lookups) {
      Address address = open(journal, Long.MAX_VALUE).addressOf(name(number));
      assertThat(given.computeIfAbsent(name(number), _ -> address)).isEqualTo(address);
    }
    var table = open(journal, Long.MAX_VALUE);
    Files.delete(journal);

    given.forEach((name, address) -> assertThat(table.hostAt(address)).contains(name));
  }

  @Test
  void whenTheNodeHasNoRoomItStillKeepsTheNewest(@TempDir Path dir) throws IOException {
    HostTable table = open(dir.resolve("names"), 0);
    var addresses = new ArrayList<Address>();
    for (int number = 0; number < 1_000; number++) {
      addresses.add(table.addressOf(name(number)));
    }

    assertThat(addresses)
        .filteredOn(address -> table.hostAt(address).isPresent())
        .isEqualTo(addresses.subList(1_000 - HostTable.MIN_NAMES, 1_000));
  }

  private static HostTable open(Path journal, long memory) throws IOException {
    return new HostTable(journal, Budget.ofNames(memory).new Share());
  }
}
