package dev.postern.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundHostsTest {
  private static BoundHosts bound(String patterns) {
    return BoundHosts.parse(List.of(patterns.split(";")));
  }

  @ParameterizedTest
  @CsvSource({
    "API.Test., api.test:8443, true",
    "api.test, *.api.test, false",
    "*.api.test, api.test, false",
    "*.api.test, *.eu.api.test, true",
    "*.eu.api.test, *.api.test, false",
    "*.api.test, evilapi.test, false",
    "*.amazonaws.com, AWS, true",
    "*.amazonaws.com, GOOGLE, false",
    "*.amazonaws.com, ec2-192-0-2-1.compute-1.amazonaws.com, false",
    "*.amazonaws.com, *.amazonaws.com, false",
    "*.amazonaws.com;a.execute-api.us-east-1.amazonaws.com, a.execute-api.us-east-1.amazonaws.com, true",
    "s3.amazonaws.com, AWS, false",
    "*.googleapis.com, GOOGLE, true",
    "storage.googleapis.com, GOOGLE, false"
  })
  void aPlaceIsPermittedOnlyIfAllOfItIsCovered(String patterns, String place, boolean permitted) {
    assertThat(bound(patterns).permits(place)).isEqualTo(permitted);
  }

  @Property(seed = "1")
  void aBindingWithinAnotherPermitsNothingMore(
      @ForAll("bindings") BoundHosts inner,
      @ForAll("bindings") BoundHosts outer,
      @ForAll("places") String place) {
    assertThat(inner.isWithin(inner)).isTrue();
    assertThat(inner.isWithin(outer) && inner.permits(place) && !outer.permits(place)).isFalse();
  }

  @Provide
  Arbitrary<BoundHosts> bindings() {
    return patterns().list().ofMaxSize(3).map(BoundHosts::parse);
  }

  @Provide
  Arbitrary<String> places() {
    return Arbitraries.oneOf(patterns(), Arbitraries.of("AWS", "GOOGLE"));
  }

  private static Arbitrary<String> patterns() {
    return Combinators.combine(
            Arbitraries.of("", "*.", "a.", "*.a."),
            Arbitraries.of("amazonaws.com", "googleapis.com"))
        .as(String::concat);
  }
}
