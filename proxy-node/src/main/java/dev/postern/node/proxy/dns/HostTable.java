package dev.postern.node.proxy.dns;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.net.InetAddresses;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.policy.Address;
import dev.postern.policy.AddressGuard;
import dev.postern.policy.Host;
import dev.postern.policy.HostName;
import dev.postern.policy.InvalidInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The addresses that one sandbox was given for the names it looked up, which is how a connection
 * gets its host name. It is journalled, so that they outlive the node's process.
 *
 * <p>When full it forgets the name that was used least recently. Addresses go round a far larger
 * ring, so a client that kept a forgotten one is refused rather than sent to another host.
 */
public final class HostTable {
  static final int MAX_NAMES = 16_384;

  /** What it keeps even when the node has no room for more. */
  static final int MIN_NAMES = 256;

  private static final int RANGE =
      InetAddresses.coerceToInteger(AddressGuard.SYNTHETIC.first().ip());
  private static final int RANGE_SIZE = 1 << (32 - AddressGuard.SYNTHETIC.bits());
  private static final int FIRST_SLOT = 256; // the resolver lives below

  private final Path journal;
  private final LinkedHashMap<String, Integer> slots = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Integer, HostName> names = new HashMap<>();
  private final Budget.Share room;
  private int lastSlot = FIRST_SLOT;
  private int journalLines;

  public HostTable(Path journal, Budget.Share room) throws IOException {
    this.room = room;
    this.journal = journal;
    if (Files.exists(journal)) {
      replay(Files.readString(journal, ISO_8859_1));
    }
  }

  /** The name's address, which is on disk before it is returned. */
  Address addressOf(HostName name) throws IOException {
    Integer slot = slots.get(name.value());
    if (slot == null) {
      slot = freeSlot();
      if (journalLines >= 2 * MAX_NAMES) {
        compact();
      }
      Files.writeString(
          journal, line(slot, name), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      assign(slot, name);
    }
    return new Address(InetAddresses.fromInteger(RANGE + slot));
  }

  /** The host that a sandbox means by an address. Empty for a synthetic one that we don't know. */
  public Optional<Host> hostAt(Address address) {
    if (!AddressGuard.SYNTHETIC.contains(address)) {
      return Optional.of(address);
    }
    HostName name = names.get(InetAddresses.coerceToInteger(address.ip()) - RANGE);
    if (name != null) {
      slots.putLast(name.value(), requireNonNull(slots.get(name.value())));
    }
    return Optional.ofNullable(name);
  }

  public void close() {
    room.giveBack(room.held());
  }

  private int freeSlot() {
    int slot = lastSlot;
    do {
      slot = slot + 1 == RANGE_SIZE ? FIRST_SLOT : slot + 1;
    } while (names.containsKey(slot) || slot % 256 == 0 || slot % 256 == 255);
    return slot;
  }

  private void assign(int slot, HostName name) {
    HostName displaced = names.put(slot, name);
    if (displaced != null) {
      slots.remove(displaced.value());
    }
    Integer former = slots.put(name.value(), slot);
    if (former != null) {
      names.remove(former);
    }
    if (slots.size() > MIN_NAMES + room.held()
        && (slots.size() > MAX_NAMES || room.take(1).isPresent())) {
      names.remove(slots.pollFirstEntry().getValue());
    }
    lastSlot = slot;
    journalLines++;
  }

  /**
   * Opens and closes each line, so that a torn write spoils no other and is never taken as whole.
   */
  private static String line(int slot, HostName name) {
    return "\n" + slot + " " + name + ";";
  }

  private void replay(String lines) {
    Pattern.compile("\n(\\d{1,6}) ([a-z0-9_.-]+);")
        .matcher(lines)
        .results()
        .forEach(line -> replay(Integer.parseInt(line.group(1)), line.group(2)));
  }

  /** Passes over a line that the disk has damaged. */
  private void replay(int slot, String name) {
    if (slot >= FIRST_SLOT
        && slot < RANGE_SIZE
        && InvalidInput.faultOf(() -> new HostName(name)).isEmpty()) {
      assign(slot, new HostName(name));
    }
  }

  private void compact() throws IOException {
    StringBuilder lines = new StringBuilder();
    slots.forEach((name, slot) -> lines.append(line(slot, new HostName(name))));
    Path next = Files.writeString(journal.resolveSibling(journal.getFileName() + ".new"), lines);
    Files.move(next, journal, StandardCopyOption.ATOMIC_MOVE);
    journalLines = slots.size();
  }
}
