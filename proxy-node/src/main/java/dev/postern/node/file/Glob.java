package dev.postern.node.file;

import com.google.common.base.Splitter;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A pattern of paths, part of the way through a walk: every place in it that the names so far can
 * have reached. So nothing is tried twice, and a folder that can hold no match is known.
 */
final class Glob {
  private sealed interface Step {}

  private record Name(Pattern pattern) implements Step {}

  private record AnyFolders() implements Step {}

  private record End(boolean foldersOnly) implements Step {}

  /** The steps of each alternative, one after another. */
  private final List<Step> steps;

  private final BitSet reached = new BitSet();

  private Glob(List<Step> steps) {
    this.steps = steps;
  }

  /** A pattern of paths relative to a folder, or of absolute paths that start with that folder. */
  static Glob under(String folder, String pattern) {
    String prefix = folder.equals("/") ? folder : folder + "/";
    var glob = new Glob(new ArrayList<>());
    for (String alternative : GlobSyntax.expand(pattern)) {
      boolean absolute = alternative.startsWith("/");
      int first = glob.steps.size();
      if (absolute && !alternative.startsWith(prefix)) {
        throw Refusals.invalid("the pattern must be relative to this path, or start with it");
      }
      glob.add(absolute ? alternative.substring(prefix.length()) : alternative);
      glob.reach(first);
    }
    return glob;
  }

  private void add(String pattern) {
    var names = new ArrayList<>(Splitter.on('/').omitEmptyStrings().splitToList(pattern));
    names.removeIf("."::equals);
    if (names.contains("..")) {
      throw Refusals.invalid("a pattern can't hold '..': change the path instead");
    }
    if (!names.isEmpty() && names.getLast().equals("**")) {
      names.add("*");
    }
    for (String name : names) {
      steps.add(name.equals("**") ? new AnyFolders() : new Name(GlobSyntax.compile(name)));
    }
    steps.add(new End(pattern.endsWith("/")));
  }

  /** The pattern once one more name of a path is read. */
  Glob after(String name) {
    var next = new Glob(steps);
    reached.stream()
        .forEach(at -> {
          switch (steps.get(at)) {
            case AnyFolders _ -> next.reach(at);
            case Name(Pattern pattern) when pattern.matches(name) -> next.reach(at + 1);
            case Name _, End _ -> {}
          }
        });
    return next;
  }

  /** Whether the names so far are a match. */
  boolean matches(boolean isFolder) {
    return reached.stream()
        .anyMatch(at -> steps.get(at) instanceof End end && (isFolder || !end.foldersOnly()));
  }

  /** Whether more names could make a match. */
  boolean goesOn() {
    return reached.stream().anyMatch(at -> !(steps.get(at) instanceof End));
  }

  private void reach(int step) {
    for (int at = step; !reached.get(at); at++) {
      reached.set(at);
      if (!(steps.get(at) instanceof AnyFolders)) {
        return;
      }
    }
  }
}
