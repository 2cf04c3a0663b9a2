package dev.postern.node.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.CharMatcher;
import dev.postern.node.sandbox.Host;
import dev.postern.node.sandbox.SnapshotFiles;
import dev.postern.node.sandbox.linux.Durable;
import dev.postern.node.sandbox.linux.Programs;
import dev.postern.node.sandbox.linux.Volume;
import dev.postern.policy.InvalidInput;
import dev.postern.proto.BuiltSnapshot;
import io.grpc.StatusRuntimeException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.jboss.logging.Logger;

/**
 * The snapshots on this node, a folder each. One is made under another name and then renamed, so it
 * is there whole or not at all.
 */
@Singleton
class Store {
  private static final Logger LOG = Logger.getLogger(Store.class);
  private static final Duration LONGEST_BUILD = Duration.ofHours(1);
  private static final String SCRAP = ".";
  private static final String SUMMARY = "summary";

  interface Maker {
    /** Fills an empty folder. */
    BuiltSnapshot make(SnapshotFiles files) throws IOException;
  }

  private record Job(Thread thread, CompletableFuture<BuiltSnapshot> result) {}

  private final Path dir;
  private final Map<String, Job> jobs = new HashMap<>();

  Store(Host host) throws IOException {
    dir = host.state("snapshots");
    try (var leftovers = Files.newDirectoryStream(dir, SCRAP + "*")) {
      leftovers.forEach(scrap -> Thread.startVirtualThread(() -> erase(scrap)));
    }
  }

  SnapshotFiles files(String name) {
    return SnapshotFiles.in(dir.resolve(name));
  }

  /** Makes it in the background, unless it is here or under way. A failure is not remembered. */
  synchronized CompletableFuture<BuiltSnapshot> obtain(String name, Maker maker)
      throws IOException {
    Path summary = dir.resolve(name).resolve(SUMMARY);
    if (Files.exists(summary)) {
      return CompletableFuture.completedFuture(
          BuiltSnapshot.parseFrom(Files.readAllBytes(summary)));
    }
    return jobs.computeIfAbsent(name, _ -> start(name, maker)).result;
  }

  /** The same, and waits. */
  SnapshotFiles await(String name, Maker maker) throws IOException {
    try {
      obtain(name, maker).join();
      return files(name);
    } catch (CompletionException e) {
      throw new IOException(explain(requireNonNull(e.getCause())), e);
    }
  }

  /** Why a build failed, in words for the user. */
  static String explain(Throwable failure) {
    return switch (failure) {
      case TimeoutException _ -> "it took over " + LONGEST_BUILD.toMinutes() + " minutes";
      case IOException e when Volume.isFull(e) -> Volume.FULL;
      case FileSystemException _ -> "the node could not store it; its log has the cause";
      case IOException _, InvalidInput _, StatusRuntimeException _ ->
          String.valueOf(failure.getMessage());
      default -> "the node failed; its log has the cause";
    };
  }

  private Job start(String name, Maker maker) {
    var result =
        new CompletableFuture<BuiltSnapshot>().orTimeout(LONGEST_BUILD.toSeconds(), SECONDS);
    Thread thread =
        Thread.ofPlatform().name("snapshot").daemon().start(() -> run(name, maker, result));
    result.whenComplete((_, failure) -> {
      if (failure instanceof TimeoutException) {
        thread.interrupt();
      }
    });
    return new Job(thread, result);
  }

  private void run(String name, Maker maker, CompletableFuture<BuiltSnapshot> result) {
    Path draft = newScrap();
    try {
      SnapshotFiles files = SnapshotFiles.create(draft);
      BuiltSnapshot built = maker.make(files).toBuilder().setFsUsedBytes(files.measure()).build();
      Files.write(draft.resolve(SUMMARY), built.toByteArray());
      Programs.run("writing to disk", List.of("sync", "--file-system", draft.toString()), "");
      synchronized (this) {
        Durable.move(draft, dir.resolve(name));
        forget(name);
      }
      result.complete(built);
    } catch (IOException | RuntimeException e) {
      LOG.infof(
          e instanceof IOException ? null : e,
          "Snapshot %s could not be made: %s",
          name,
          CharMatcher.javaIsoControl().replaceFrom(e.toString(), ' '));
      Thread.interrupted();
      erase(draft);
      forget(name);
      result.completeExceptionally(e);
    }
  }

  private synchronized void forget(String name) {
    jobs.remove(name);
  }

  /** Those that are here, and those under way. */
  synchronized Set<String> names() throws IOException {
    var names = new HashSet<>(jobs.keySet());
    try (var folders = Files.newDirectoryStream(dir, "[!" + SCRAP + "]*")) {
      folders.forEach(folder -> names.add(folder.getFileName().toString()));
    }
    return names;
  }

  /** The layers that others lie on, drafts included. */
  synchronized Set<Path> bases() throws IOException {
    var bases = new HashSet<Path>();
    try (var folders = Files.newDirectoryStream(dir)) {
      for (Path folder : folders) {
        SnapshotFiles.in(folder).base().ifPresent(base -> bases.add(base.top()));
      }
    }
    return bases;
  }

  synchronized boolean isIdle() {
    return jobs.isEmpty();
  }

  /** Cancels it, or has it erased in the background. */
  synchronized void discard(String name) throws IOException {
    Job job = jobs.get(name);
    if (job != null) {
      job.thread.interrupt();
    } else if (Files.exists(dir.resolve(name))) {
      Path scrap = Files.move(dir.resolve(name), newScrap());
      SnapshotFiles.in(scrap).forgetBase();
      Thread.startVirtualThread(() -> erase(scrap));
    }
  }

  private Path newScrap() {
    return dir.resolve(SCRAP + UUID.randomUUID());
  }

  private static void erase(Path scrap) {
    try {
      Programs.erase(scrap);
    } catch (IOException e) {
      LOG.warnf("%s stays until the node's next start: %s", scrap, e.getMessage());
    }
  }
}
