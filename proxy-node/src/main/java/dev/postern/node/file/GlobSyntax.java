package dev.postern.node.file;

import com.google.re2j.Pattern;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Reads a glob's braces and wildcards. As in a shell, a bracket or brace left open is itself. */
final class GlobSyntax {
  private static final int MAX_ALTERNATIVES = 64;

  private GlobSyntax() {}

  /** The patterns that {@code {a,b}} stands for. */
  static List<String> expand(String pattern) {
    var expanded = new ArrayList<String>();
    expand(pattern, expanded);
    return expanded;
  }

  private static void expand(String pattern, List<String> expanded) {
    // For each open brace: where it is, and where its commas are.
    var open = new ArrayDeque<List<Integer>>();
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      if (c == '\\') {
        i++;
      } else if (c == '[') {
        i = Math.max(i, classEnd(pattern, i));
      } else if (c == '{') {
        open.push(new ArrayList<>(List.of(i)));
      } else if (c == ',' && !open.isEmpty()) {
        open.element().add(i);
      } else if (c == '}' && !open.isEmpty()) {
        List<Integer> marks = open.pop();
        if (marks.size() > 1) {
          marks.add(i);
          for (int m = 1; m < marks.size(); m++) {
            String choice = pattern.substring(marks.get(m - 1) + 1, marks.get(m));
            expand(
                pattern.substring(0, marks.getFirst()) + choice + pattern.substring(i + 1),
                expanded);
          }
          return;
        }
      }
    }
    if (expanded.size() == MAX_ALTERNATIVES) {
      throw Refusals.invalid(
          "a pattern's braces give at most " + MAX_ALTERNATIVES + " alternatives");
    }
    expanded.add(pattern);
  }

  /** A matcher of one name, whose time is linear in the name's length. */
  static Pattern compile(String segment) {
    var regex = new StringBuilder();
    for (int i = 0; i < segment.length(); ) {
      int c = segment.codePointAt(i);
      int end = c == '[' ? classEnd(segment, i) : -1;
      if (end >= 0) {
        regex.append(characterClass(segment.substring(i + 1, end)));
        i = end + 1;
        continue;
      }
      if (c == '\\' && i + 1 < segment.length()) {
        c = segment.codePointAt(++i);
        regex.append(literal(c));
      } else {
        regex.append(c == '*' ? ".*" : c == '?' ? "." : literal(c));
      }
      i += Character.charCount(c);
    }
    return Pattern.compile(regex.toString(), Pattern.DOTALL);
  }

  /** A {@code ]} that comes first is a member. */
  private static int classEnd(String pattern, int start) {
    return pattern.indexOf(']', start + (isNegated(pattern.substring(start + 1)) ? 3 : 2));
  }

  private static boolean isNegated(String members) {
    return members.startsWith("!") || members.startsWith("^");
  }

  private static String characterClass(String text) {
    if (text.contains("[:")) {
      throw Refusals.invalid("a pattern has no named classes: write a range, such as [0-9]");
    }
    int[] members = text.codePoints().skip(isNegated(text) ? 1 : 0).toArray();
    var regex = new StringBuilder(isNegated(text) ? "[^" : "[");
    for (int i = 0; i < members.length; i++) {
      regex.append(literal(members[i]));
      if (i + 2 < members.length && members[i + 1] == '-') {
        if (members[i] > members[i + 2]) {
          throw Refusals.invalid("the pattern has a range that runs backwards");
        }
        regex.append('-').append(literal(members[i + 2]));
        i += 2;
      }
    }
    return regex.append(']').toString();
  }

  private static String literal(int c) {
    return "\\x{" + Integer.toHexString(c) + "}";
  }
}
