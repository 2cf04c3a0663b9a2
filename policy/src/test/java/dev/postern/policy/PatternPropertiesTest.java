package dev.postern.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PatternPropertiesTest {
  @Property(seed = "1", tries = 5_000)
  void anyTextIsRejectedOrReadAsWhatItPrints(@ForAll("noise") String text) {
    List<Function<String, Object>> parsers =
        List.of(
            Destinations.Entry::parse,
            HostPattern::parse,
            PathPattern::parse,
            HeaderName::parse,
            HeaderCondition::parse,
            Template::parse,
            Method::parse,
            Host::parse,
            any -> CallbackUrl.parse(any.startsWith("http://") ? any : "http://" + any),
            any -> Destination.parse(any, 443));
    for (var parser : parsers) {
      read(parser, text)
          .ifPresent(value -> assertThat(parser.apply(value.toString())).isEqualTo(value));
    }
  }

  @Property(seed = "2")
  void theIndexFindsWhatASearchOfEveryEntryFinds(
      @ForAll("lists") List<Destinations.Entry> list, @ForAll("hosts") String text) {
    Host host = Host.parse(text);
    for (int port : new int[] {0, 22}) {
      var covering =
          list.stream().filter(e -> e.port() == port && e.hosts().contains(host)).toList();
      var found = new Destinations(list).find(host, port);
      assertThat(found.isPresent()).isEqualTo(!covering.isEmpty());
      assertThat(covering).containsAll(found.stream().toList());
    }
  }

  @Property(seed = "3", tries = 5_000)
  void aPlainPathStaysBelowItsRootHoweverAServerResolvesIt(@ForAll("paths") String path) {
    if (Paths.isPlain(path)) {
      URI sent = URI.create("https://a.test" + path);
      URI decoded =
          URI.create("https://a.test" + sent.getPath().replace('\\', '/').replaceAll(";[^/]*", ""));
      assertThat(List.of(sent, decoded))
          .allSatisfy(uri -> assertThat(uri.normalize().getPath()).startsWith("/repos/"));
    }
  }

  private static Optional<Object> read(Function<String, Object> parser, String text) {
    try {
      return Optional.of(parser.apply(text));
    } catch (InvalidInput e) {
      assertThat(e.getMessage()).doesNotContain("\n", "\r", "\0");
      return Optional.empty();
    }
  }

  @Provide
  Arbitrary<String> noise() {
    return joined(
        "a", "B", "test", ".", "*", "*.", ":", "::", "/", "[", "]", "~", "22", "1.2.3.4", "/32",
        " ", "\r\n", "\0", "%", "ü", "\u3002", "\ud800", "{", "}", "{K}", "@", "(", "\\", "://");
  }

  @Provide
  Arbitrary<String> paths() {
    return joined("/", ".", "..", "%2e", "%2F", "%5c", ";", "a").map(rest -> "/repos/" + rest);
  }

  @Provide
  Arbitrary<String> hosts() {
    return Arbitraries.oneOf(names(), addresses());
  }

  @Provide
  Arbitrary<List<Destinations.Entry>> lists() {
    var ported =
        Arbitraries.oneOf(hosts(), names().map(name -> "*." + name), Arbitraries.just("*"))
            .flatMap(host -> Arbitraries.of(host, host + ":22"));
    var ranges =
        Combinators.combine(addresses(), Arbitraries.integers().between(24, 32))
            .as((address, bits) -> Cidr.around(Address.parse(address), bits).toString());
    return Arbitraries.oneOf(ported, ranges, names().map(name -> "~.*" + name))
        .map(Destinations.Entry::parse)
        .list()
        .ofMaxSize(6);
  }

  private static Arbitrary<String> names() {
    return Arbitraries.of("a", "b", "ab")
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .map(labels -> String.join(".", labels));
  }

  private static Arbitrary<String> addresses() {
    return Arbitraries.integers().between(0, 31).map(last -> "10.0.0." + last);
  }

  private static Arbitrary<String> joined(String... pieces) {
    return Arbitraries.of(pieces).list().ofMaxSize(7).map(list -> String.join("", list));
  }
}
