package dev.postern.policy;

import static dev.postern.policy.Policies.at;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressGuardTest {
  private static AddressGuard opening(String... ranges) {
    return new AddressGuard(
        Arrays.stream(ranges).map(AddressGuard.Opening::parse).toList(),
        List.of(Cidr.parse("192.0.2.128/25"), Cidr.parse("2001:db8:1::/48")),
        Set.of(Address.parse("203.0.113.99")),
        Set.of(8200));
  }

  private static Optional<Refusal> check(AddressGuard guard, String address, int port) {
    return guard.check(at("a.test:" + port), Address.parse(address), true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"192.0.2.129", "64:ff9b::c000:281", "2001:db8:1::1"})
  void theOperatorsInternalRangesArePrivate(String address) {
    assertThat(check(opening(), address, 443)).isPresent();
    assertThat(check(opening("192.0.2.129/32", "2001:db8:1::1/128"), address, 443)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "192.0.2.1",
        "198.51.100.1",
        "203.0.113.1",
        "172.32.0.1",
        "198.20.0.0",
        "2001:db8::1"
      })
  void publicAddressesPass(String address) {
    assertThat(check(opening(), address, 443)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.2", "10.0.0.1", "172.31.255.255", "192.168.0.1", "100.64.0.1", "198.19.0.1",
        "203.0.113.99", "240.0.0.1", "::1", "fd00::1", "fec0::1", "64:ff9b:1::1"
      })
  void privateAddressesPassOnlyWhereTheOperatorOpensThem(String address) {
    assertThat(check(opening(), address, 443).orElseThrow().message())
        .contains("POSTERN_PRIVATE_CIDRS");
    assertThat(check(opening("0.0.0.0/0", "::/0"), address, 443)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "169.254.169.254",
        "168.63.129.16",
        "100.100.100.200",
        "fd00:ec2::254",
        "fe80::1",
        "0.0.0.0",
        "::",
        "224.0.0.1",
        "ff02::1",
        "255.255.255.255",
        "64:ff9b::a9fe:a9fe"
      })
  void metadataAndLinkLocalAddressesNeverOpen(String address) {
    assertThat(check(opening("0.0.0.0/0", "::/0"), address, 80)).isPresent();
  }

  @Test
  void anOpeningMayCarryAPortAndNeverOpensOurOwn() {
    var guard = opening(" 10.0.0.0/8:5432", "fd00::/8:22", "[::1]:80", "127.0.0.1", "203.0.113.99");
    assertThat(check(guard, "10.1.1.1", 5432)).isEmpty();
    assertThat(check(guard, "10.1.1.1", 443)).isPresent();
    assertThat(check(guard, "fd00::5", 22)).isEmpty();
    assertThat(check(guard, "::1", 80)).isEmpty();
    assertThat(check(guard, "127.0.0.1", 3000)).isEmpty();
    assertThat(check(guard, "127.0.0.1", 8200)).isPresent();
    assertThat(check(guard, "203.0.113.99", 8200)).isPresent();
  }

  @Test
  void anOpenedRangeStaysClosedToAHostThatNoConfigNames() {
    assertThat(opening("10.0.0.0/8").check(at("a.test"), Address.parse("10.0.0.1"), false))
        .isPresent();
  }

  @Property(seed = "1")
  void anIpv4AddressInsideIpv6IsJudgedAsItself(@ForAll short high, @ForAll short low) {
    String groups = "%x:%x".formatted(high, low);
    boolean refused = check(opening(), "::ffff:" + groups, 443).isPresent();
    String teredo = "2001:0:1:1:0:0:%x:%x".formatted((short) ~high, (short) ~low);

    assertThat(Address.parse("::ffff:" + groups).ip().getAddress()).hasSize(4);
    assertThat(
            List.of(
                "64:ff9b::" + groups,
                "2002:" + groups + "::1",
                "::" + groups,
                "::ffff:0:" + groups,
                teredo))
        .allSatisfy(form -> assertThat(check(opening(), form, 443).isPresent()).isEqualTo(refused));
  }
}
