package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.CommandException.invalid;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A user inside a sandbox. */
record Account(String name, int uid, int gid, List<Integer> groups, String home) {
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");
  private static final int MAX_GROUPS = 1024;
  private static final int MAX_NAME_LENGTH = 256;

  /** A line of either file: the name, and the id in the third field. */
  private record Entry(List<String> fields) {
    String name() {
      return fields.getFirst();
    }

    int id() {
      return Integer.parseInt(fields.get(2));
    }
  }

  /**
   * Looks a user up in the text of the sandbox's {@code /etc/passwd} and {@code /etc/group}. A
   * number needs no entry there.
   *
   * @param wanted a name or uid, with an optional {@code :group}; empty for root
   */
  static Account resolve(String wanted, String passwd, String group) {
    String[] parts = wanted.split(":", 2);
    String user = parts[0].isBlank() ? "0" : parts[0].strip();
    Account account =
        find(entries(passwd, 7).filter(entry -> isNumber(entry.fields().get(3))), user)
            .map(entry -> listed(entry, group))
            .orElseGet(() -> unlisted(number(user, "user")));
    if (parts.length == 1 || parts[1].isBlank()) {
      return account;
    }
    String name = parts[1].strip();
    int gid = find(entries(group, 4), name).map(Entry::id).orElseGet(() -> number(name, "group"));
    return new Account(account.name, account.uid, gid, List.of(), account.home);
  }

  private static Account listed(Entry user, String group) {
    List<Integer> groups =
        entries(group, 4)
            .filter(entry -> ("," + entry.fields().get(3) + ",").contains("," + user.name() + ","))
            .map(Entry::id)
            .limit(MAX_GROUPS)
            .toList();
    int gid = Integer.parseInt(user.fields().get(3));
    String home = user.fields().get(5);
    return new Account(user.name(), user.id(), gid, groups, home.startsWith("/") ? home : "/");
  }

  private static Account unlisted(int uid) {
    return uid == 0
        ? new Account("root", 0, 0, List.of(), "/root")
        : new Account(Integer.toString(uid), uid, uid, List.of(), "/");
  }

  private static Stream<Entry> entries(String file, int fieldCount) {
    return file.lines()
        .filter(line -> line.indexOf('\0') < 0)
        .map(line -> List.of(line.split(":", fieldCount + 1)))
        .filter(fields -> fields.size() == fieldCount && isNumber(fields.get(2)))
        .filter(fields -> fields.getFirst().length() <= MAX_NAME_LENGTH)
        .map(Entry::new);
  }

  private static Optional<Entry> find(Stream<Entry> entries, String nameOrId) {
    return entries
        .filter(entry ->
            isNumber(nameOrId)
                ? entry.id() == Integer.parseInt(nameOrId)
                : entry.name().equals(nameOrId))
        .findFirst();
  }

  private static int number(String text, String kind) {
    if (!isNumber(text)) {
      throw invalid("the sandbox has no " + kind + " '" + text + "'");
    }
    return Integer.parseInt(text);
  }

  private static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  /** Whether all of its ids are among a sandbox's first {@code count}. */
  boolean fitsIn(int count) {
    return uid < count && gid < count && groups.stream().allMatch(id -> id < count);
  }
}
