package dev.postern.node.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.hash.Hashing;
import dev.postern.node.sandbox.CommandException;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.proto.ExecRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;

/**
 * One sandbox's commands, by id. An empty file marks each id that has run, so that a client's retry
 * doesn't run it again even after the sandbox or the node has restarted.
 */
final class Ledger {
  private static final int MAX_REMEMBERED_IDS = 4_096;
  private static final int MAX_KEPT_COMMANDS = 1_024;
  private static final long MAX_KEPT_BYTES = 64 << 20;

  /** For all of its commands' streams, beyond the least that each gets. */
  private static final int MAX_OUTPUT_BYTES = 256 << 20;

  /** A session, and the caller's place in it. */
  record Attachment(Session session, Transcript.Follower follower) {}

  private final Sandbox sandbox;
  private final Path dir;
  private final Semaphore outputRoom = new Semaphore(MAX_OUTPUT_BYTES);

  /** By a digest of the id. One that is not done is starting. */
  private final Map<String, CompletableFuture<Session>> sessions = new HashMap<>();

  private final SequencedSet<String> expired = new LinkedHashSet<>();

  Ledger(Sandbox sandbox) throws IOException {
    this.sandbox = sandbox;
    dir = Files.createDirectories(sandbox.state("commands"));
    try (var files = Files.list(dir)) {
      for (Path file :
          files.sorted(Comparator.comparingLong(each -> each.toFile().lastModified())).toList()) {
        String name = file.getFileName().toString();
        if (name.contains(".")) {
          Files.deleteIfExists(file); // The last run's ledger may be erasing it too.
        } else {
          expire(name);
        }
      }
    }
  }

  /** Starts the command, unless its id is known or the request only resumes it. */
  Attachment attach(ExecRequest request) throws IOException {
    String key = keyOf(request.getCommandId());
    var mine = new CompletableFuture<Session>();
    if (request.getArgvCount() == 0 || !claim(key, mine)) {
      Session known = find(request.getCommandId());
      return new Attachment(
          known, known.transcript().follow(request.getStdoutOffset(), request.getStderrOffset()));
    }
    try {
      Files.createFile(dir.resolve(key));
      var transcript =
          new Transcript(dir.resolve(key + ".out"), dir.resolve(key + ".err"), outputRoom);
      Transcript.Follower first = transcript.follow(0, 0);
      mine.complete(new Session(sandbox.exec(request), transcript, request));
      return new Attachment(mine.join(), first);
    } catch (IOException | RuntimeException e) {
      synchronized (this) {
        sessions.remove(key);
        mine.completeExceptionally(e);
        Files.deleteIfExists(dir.resolve(key));
      }
      throw e;
    }
  }

  Session find(String commandId) {
    CompletableFuture<Session> session;
    synchronized (this) {
      String key = keyOf(commandId);
      session = sessions.get(key);
      if (session == null) {
        throw expired.contains(key) ? CommandException.expired() : CommandException.unknown();
      }
    }
    try {
      return session.join();
    } catch (CompletionException e) {
      Throwables.throwIfInstanceOf(session.exceptionNow(), CommandException.class);
      throw e;
    }
  }

  /**
   * Kills what was abandoned, and drops the output that has expired or that there is no room for.
   */
  synchronized void sweep(Instant now) throws IOException {
    int count = 0;
    long bytes = 0;
    var finished = new TreeMap<Long, Map.Entry<String, Session>>(Comparator.reverseOrder());
    sessions.forEach((key, started) -> {
      Session session = started.getNow(null);
      if (session != null && session.hasEnded()) {
        finished.put(session.endOrder(), Map.entry(key, session));
      } else if (session != null) {
        session.killIfAbandoned();
      }
    });
    for (var entry : finished.values()) {
      Session session = entry.getValue();
      long size = session.transcript().size();
      boolean fits =
          !sandbox.isStopped() && count < MAX_KEPT_COMMANDS && bytes + size <= MAX_KEPT_BYTES;
      if ((!fits || session.hasExpired(now)) && session.transcript().erase()) {
        sessions.remove(entry.getKey());
        expire(entry.getKey());
      } else {
        count++;
        bytes += size;
      }
    }
  }

  /** Whether its sandbox has stopped, and all output is erased. */
  synchronized boolean isSpent() {
    return sandbox.isStopped() && sessions.isEmpty();
  }

  private synchronized boolean claim(String key, CompletableFuture<Session> session) {
    return !expired.contains(key) && sessions.putIfAbsent(key, session) == null;
  }

  private void expire(String key) throws IOException {
    expired.add(key);
    if (expired.size() > MAX_REMEMBERED_IDS) {
      Files.deleteIfExists(dir.resolve(expired.removeFirst()));
    }
  }

  private static String keyOf(String commandId) {
    return Hashing.sha256().hashString(commandId, UTF_8).toString().substring(0, 32);
  }
}
