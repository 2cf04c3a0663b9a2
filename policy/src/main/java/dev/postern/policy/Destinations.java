package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;

import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An allow list, a deny list or {@code no_proxy}. A search asks for each pattern that could cover
 * the name, so it takes no longer with more names, and hardly longer with more ranges. Only regexes
 * are tried one by one.
 */
public final class Destinations {
  public static final int MAX_ENTRIES = 100_000;
  private static final int MAX_REGEX_INSTRUCTIONS = 20_000;
  public static final Destinations NONE = new Destinations(List.of());

  /** One entry of a list. */
  public record Entry(Hosts hosts, int port) {
    private static final int MAX_LENGTH = 1_024;
    private static final Pattern URL =
        Pattern.compile("(?:[A-Za-z][A-Za-z0-9+.-]*://)?(?:[^/@]*@)?([^/?#]*).*", Pattern.DOTALL);
    private static final Pattern RANGE = Pattern.compile("\\[?[0-9A-Fa-f:.]+]?/[0-9]+(?::.*)?");

    public static Entry parse(String text) {
      String entry = Typed.strip(text);
      if (entry.isEmpty() || entry.length() > MAX_LENGTH) {
        throw new InvalidInput("an entry has 1 to " + MAX_LENGTH + " characters");
      }
      if (entry.startsWith("~")) {
        return new Entry(HostRegex.parse(entry.substring(1).strip()), WithPort.NONE);
      }
      Matcher url = URL.matcher(entry);
      if (url.matches() && !url.group(1).equals(entry) && !RANGE.matcher(entry).matches()) {
        throw new InvalidInput(
            "a host takes no scheme, user or path: write " + quote(url.group(1)));
      }
      WithPort split = WithPort.split(entry);
      Hosts hosts = Hosts.parse(split.rest());
      if (split.port() != WithPort.NONE && split.rest().contains("/")) {
        throw new InvalidInput("a range takes no port: write " + quote(hosts.toString()));
      }
      return new Entry(hosts, split.port());
    }

    public boolean hasPort() {
      return port != WithPort.NONE;
    }

    @Override
    public String toString() {
      return WithPort.join(hosts, port);
    }
  }

  /** Adds up a list's regexes. Feed it while parsing: a few bytes can compile to megabytes. */
  public static final class RegexSize {
    private int instructions;

    public void add(Entry entry) {
      if (entry.hosts() instanceof HostRegex(var pattern)) {
        instructions += pattern.programSize();
      }
      if (instructions > MAX_REGEX_INSTRUCTIONS) {
        throw new InvalidInput(
            "the regexes of a list compile to at most %d instructions, about one for each character"
                .formatted(MAX_REGEX_INSTRUCTIONS));
      }
    }
  }

  // Keyed by text: strings are comparable, so even keys made to collide are found quickly.
  private final Map<String, Entry> entries = new HashMap<>();
  private final List<Entry> regexes = new ArrayList<>();
  private final Ranges ranges;

  public Destinations(List<Entry> list) {
    if (list.size() > MAX_ENTRIES) {
      throw new InvalidInput("a list holds at most " + MAX_ENTRIES + " entries");
    }
    ranges = new Ranges(list);
    var size = new RegexSize();
    for (Entry entry : list) {
      entries.put(entry.toString(), entry);
      if (entry.hosts() instanceof HostRegex) {
        regexes.add(entry);
        size.add(entry);
      }
    }
  }

  /** The most specific entry that covers the host and has exactly this port, or has none. */
  Optional<Entry> find(Host host, int port) {
    return entries.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(
            switch (host) {
              case HostName name -> findName(name, port);
              case Address address -> ranges.find(address, port);
            });
  }

  public boolean covers(Destination destination) {
    return findOnAnyPort(destination).isPresent();
  }

  /** As a deny list reads: an entry with no port covers every port. */
  Optional<Entry> findOnAnyPort(Destination destination) {
    return find(destination.host(), destination.port())
        .or(() -> find(destination.host(), WithPort.NONE));
  }

  private @Nullable Entry findName(HostName name, int port) {
    String text = name.value();
    Entry found = entries.get(WithPort.join(text, port));
    for (int dot = text.indexOf('.'); found == null && dot > 0; dot = text.indexOf('.', dot + 1)) {
      found = entries.get(WithPort.join("*" + text.substring(dot), port));
    }
    if (found == null && port == WithPort.NONE) {
      found = regexes.stream().filter(e -> e.hosts().contains(name)).findFirst().orElse(null);
    }
    return found != null ? found : entries.get(WithPort.join("*", port));
  }
}
