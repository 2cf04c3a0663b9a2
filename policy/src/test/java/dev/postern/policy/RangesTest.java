package dev.postern.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;

class RangesTest {
  @Property(seed = "1")
  void theNarrowestRangeIsFoundHoweverTheyNest(
      @ForAll @Size(max = 30) List<@From("ranges") Cidr> list,
      @ForAll("addresses") Address address) {
    var ranges =
        new Ranges(
            list.stream()
                .map(cidr -> new Destinations.Entry(new Hosts.Range(cidr), WithPort.NONE))
                .toList());

    assertThat(Optional.ofNullable(ranges.find(address, WithPort.NONE)).map(Object::toString))
        .isEqualTo(
            list.stream()
                .filter(cidr -> cidr.contains(address))
                .max(Comparator.comparingInt(Cidr::bits))
                .map(Object::toString));
    assertThat(ranges.find(address, 22)).isNull();
  }

  @Provide
  Arbitrary<Address> addresses() {
    return Combinators.combine(Arbitraries.of(4, 16), Arbitraries.bytes())
        .as((length, first) -> Address.of(Arrays.copyOf(new byte[] {first}, length)));
  }

  @Provide
  Arbitrary<Cidr> ranges() {
    return Combinators.combine(addresses(), Arbitraries.integers().between(0, 9)).as(Cidr::around);
  }
}
