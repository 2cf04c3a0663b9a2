package dev.postern.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.postern.policy.Destinations.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Each field is read as every kind of host, range and URL, and then looked up among the others. */
public final class HostsFuzzer {
  private static final AddressGuard GUARD =
      new AddressGuard(List.of(), List.of(), Set.of(), Set.of());

  private HostsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Splitter.on(" | ").limit(12).splitToList(new String(input, UTF_8));
    readAll(fields, HostPattern::parse);
    readAll(fields, BoundHosts::pattern);
    readAll(fields, CallbackUrl::parse);
    readAll(fields, text -> AddressGuard.Opening.parse(text).range());
    List<Entry> entries = readAll(fields, Entry::parse);
    Destinations list;
    try {
      list = new Destinations(entries);
    } catch (InvalidInput _) {
      return;
    }
    for (Destination to : readAll(fields, text -> Destination.parse(text, Destination.HTTPS))) {
      assertThat(list.covers(to)).isEqualTo(entries.stream().anyMatch(entry -> covers(entry, to)));
      if (Cloud.AWS.contains(to.host())) {
        assertThat(to.host().toString()).containsAnyOf("amazon", "aws", ".gov", ".uk");
      }
      if (to.host() instanceof Address address && GUARD.check(to, address, true).isEmpty()) {
        var ip = address.unwrapped().ip();
        assertThat(ip.isLoopbackAddress() || ip.isSiteLocalAddress() || ip.isLinkLocalAddress())
            .isFalse();
      }
    }
  }

  private static boolean covers(Entry entry, Destination to) {
    return (!entry.hasPort() || entry.port() == to.port()) && entry.hosts().contains(to.host());
  }

  /** What is accepted is stored as it prints, so that must read as the same. */
  private static <T> List<T> readAll(List<String> fields, Function<String, T> parser) {
    var all = new ArrayList<T>();
    for (String field : fields) {
      if (InvalidInput.faultOf(() -> all.add(parser.apply(field))).isEmpty()) {
        assertThat(parser.apply(all.getLast().toString())).isEqualTo(all.getLast());
      }
    }
    return all;
  }
}
