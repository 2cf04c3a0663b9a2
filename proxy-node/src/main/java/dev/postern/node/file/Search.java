package dev.postern.node.file;

import dev.postern.node.sandbox.Visit;
import dev.postern.node.sandbox.linux.Errno;
import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.OpenFile;
import dev.postern.node.sandbox.linux.RawPath;
import dev.postern.node.sandbox.linux.Stat;
import dev.postern.node.sandbox.linux.Tree;
import dev.postern.proto.SearchMatch;
import dev.postern.proto.SearchReply;
import dev.postern.proto.SearchRequest;
import java.util.function.BooleanSupplier;

/**
 * One glob or grep. Its walk enters no link and no other mount, and passes over what the user may
 * not read and what vanishes meanwhile.
 */
final class Search {
  static final int MAX_DEPTH = 128;

  /** Acts on a name that the pattern may match. */
  private interface Finder {
    void look(Fd folder, RawPath path, Glob glob) throws Errno;
  }

  private final Visit visit;
  private final Tree tree;
  private final SearchRequest request;
  private final BooleanSupplier timeIsUp;
  private final Matches matches;
  private final byte[] buffer = new byte[32 << 10];
  private boolean cutShort;

  Search(Visit visit, SearchRequest request, BooleanSupplier timeIsUp) {
    this.visit = visit;
    this.request = request;
    this.timeIsUp = timeIsUp;
    tree = visit.tree();
    matches = new Matches(request.getLimit());
  }

  SearchReply glob() throws Errno {
    Glob glob = Glob.under(visit.path().text(), request.getGlob());
    try (Fd top = tree.find(visit.path())) {
      if (!tree.stat(top).isFolder()) {
        throw new Errno(Errno.ENOTDIR);
      }
      walk(top, visit.path(), glob, 1, this::list);
    }
    return matches.reply(cutShort);
  }

  SearchReply grep() throws Errno {
    String filter = request.getGlob();
    Glob glob =
        Glob.under(
            visit.path().text(),
            filter.contains("/") || filter.contains("**")
                ? filter
                : "**/" + filter + (filter.isEmpty() ? "*" : ""));
    try (Fd top = tree.find(visit.path())) {
      Stat stat = tree.stat(top);
      if (stat.isFolder()) {
        walk(top, visit.path(), glob, 1, this::searchIfFile);
      } else {
        Refusals.requireFile(stat);
        if (glob.after(visit.path().name().text()).matches(false)) {
          search(top, visit.path());
        }
      }
    }
    return matches.reply(cutShort);
  }

  private void walk(Fd folder, RawPath path, Glob glob, int depth, Finder finder) throws Errno {
    if (depth > MAX_DEPTH) {
      cutShort = true;
      return;
    }
    try (OpenFile open = tree.read(folder)) {
      for (var entries = open.list(); !entries.isEmpty(); entries = open.list()) {
        for (OpenFile.Entry entry : entries) {
          if (mustEnd()) {
            return;
          }
          Glob rest = glob.after(entry.name().text());
          boolean enter = entry.mayBeFolder() && rest.goesOn();
          if (enter || rest.matches(true)) {
            meet(folder, path.resolve(entry.name()), rest, enter ? depth + 1 : 0, finder);
          }
        }
      }
    }
  }

  /** A depth of 0 is a name not to enter. */
  private void meet(Fd folder, RawPath path, Glob glob, int depth, Finder finder) {
    try {
      if (glob.matches(true) && matches.wants(path.text())) {
        finder.look(folder, path, glob);
      }
      if (depth > 0 && matches.wants(path.text())) {
        try (Fd found = tree.find(folder, path.name())) {
          if (tree.stat(found).isFolder()) {
            walk(found, path, glob, depth, finder);
          }
        }
      }
    } catch (Errno e) {
      cutShort |= !Refusals.isOutOfReach(e);
    }
  }

  private void list(Fd folder, RawPath path, Glob glob) throws Errno {
    Stat stat = tree.stat(folder, path.name());
    if (stat.isLink()) {
      try (Fd target = tree.find(path)) {
        stat = tree.stat(target);
      } catch (Errno _) {
        // A link that leads nowhere is listed as itself.
      }
    }
    if (glob.matches(stat.isFolder())) {
      matches.add(
          SearchMatch.newBuilder().setPath(path.text()).setFacts(Download.facts(stat)).build());
    }
  }

  private void searchIfFile(Fd folder, RawPath path, Glob glob) throws Errno {
    if (glob.matches(false)) {
      try (Fd found = tree.find(folder, path.name())) {
        if (tree.stat(found).isFile()) {
          search(found, path);
        }
      }
    }
  }

  private void search(Fd found, RawPath path) throws Errno {
    var match = SearchMatch.newBuilder().setPath(path.text());
    var lines =
        new Lines(
            request.getText(),
            (number, text) -> matches.add(match.setLine(number).setText(text).build()));
    try (OpenFile file = tree.read(found)) {
      long offset = 0;
      int length;
      do {
        length = file.read(buffer, offset);
        offset += length;
      } while (lines.read(buffer, length) && !mustEnd());
    }
  }

  private boolean mustEnd() {
    visit.requireRunning();
    boolean late = timeIsUp.getAsBoolean();
    cutShort |= late;
    return late;
  }
}
