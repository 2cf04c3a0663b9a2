package dev.postern.node.proxy.egress;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.policy.Host;
import dev.postern.policy.Hosts;
import dev.postern.policy.InvalidInput;
import dev.postern.proto.EgressEvent;
import dev.postern.proto.EgressPage;
import dev.postern.proto.EgressQuery;
import dev.postern.proto.Suggestion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Answers questions about one sandbox's log, from its files. */
public final class History {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int POLLS_FOR_EACH_SIGN_OF_LIFE = 30;

  private final Path stateDir;
  private final Path dir;

  public History(Path stateDir) {
    this.stateDir = stateDir;
    dir = EgressLog.folder(stateDir);
  }

  public Suggestion suggest() throws IOException {
    return Reached.suggest(dir);
  }

  public EgressPage list(EgressQuery query) throws IOException {
    List<EgressEvent> records = new Tail(dir).read();
    long cursor = query.getCursor();
    List<EgressEvent> rest =
        (query.getNewestFirst() ? records.reversed() : records)
            .stream()
                .filter(each ->
                    query.getNewestFirst()
                        ? cursor == 0 || each.getId() < cursor
                        : each.getId() > cursor)
                .filter(wanted(query))
                .limit(query.getLimit() + 1L)
                .toList();
    return EgressPage.newBuilder()
        .addAllEvents(Iterables.limit(rest, query.getLimit()))
        .setHasMore(rest.size() > query.getLimit())
        .setDropped(missing(records, 0))
        .build();
  }

  /** Returns when the sandbox's files are erased, or when {@code out} throws. */
  public void follow(EgressQuery query, Consumer<EgressPage> out) throws IOException {
    var tail = new Tail(dir);
    Predicate<EgressEvent> wanted = wanted(query);
    Object folder = identity();
    long seen = query.getCursor();
    for (int polls = 0; folder == null || folder.equals(identity()); polls++) {
      long after = seen;
      List<EgressEvent> records =
          tail.read().stream().filter(each -> each.getId() > after).toList();
      var page =
          EgressPage.newBuilder()
              .addAllEvents(records.stream().filter(wanted).toList())
              .setDropped(missing(records, after));
      if (page.getEventsCount() > 0
          || page.getDropped() > 0
          || polls % POLLS_FOR_EACH_SIGN_OF_LIFE == 0) {
        out.accept(page.build());
      }
      seen = records.isEmpty() ? seen : records.getLast().getId();
      folder = folder == null ? identity() : folder;
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
  }

  /** Tells the sandbox's folder from a later one of the same name. Null while there is none. */
  private @Nullable Object identity() throws IOException {
    try {
      var folder = Files.readAttributes(stateDir, BasicFileAttributes.class);
      return folder.fileKey();
    } catch (NoSuchFileException _) {
      return null;
    }
  }

  /** How many ids, from that one to the last of these, have no event. */
  private static long missing(List<EgressEvent> records, long after) {
    return records.isEmpty()
        ? 0
        : records.getLast().getId() - after - records.stream().filter(History::isEvent).count();
  }

  private static boolean isEvent(EgressEvent record) {
    return !record.getHost().isEmpty();
  }

  private static Predicate<EgressEvent> wanted(EgressQuery query) {
    Optional<Hosts> hosts =
        Optional.of(query.getHosts()).filter(text -> !text.isEmpty()).map(Hosts::parse);
    return record ->
        isEvent(record)
            && (!query.hasDenied() || query.getDenied() == record.getDenied())
            && hosts.map(each -> isAmong(each, record)).orElse(true);
  }

  private static boolean isAmong(Hosts hosts, EgressEvent record) {
    try {
      return hosts.contains(Host.parse(record.getHost()));
    } catch (InvalidInput _) {
      return false; // The disk has damaged it.
    }
  }
}
