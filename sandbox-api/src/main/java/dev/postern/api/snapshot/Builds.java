package dev.postern.api.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.api.node.Nodes;
import dev.postern.peer.Peer;
import dev.postern.peer.PeerCalls;
import dev.postern.proto.BuildReply;
import dev.postern.proto.NodeSnapshotsGrpc;
import dev.postern.proto.SnapshotRef;
import io.grpc.StatusRuntimeException;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.virtual.threads.VirtualThreads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import org.jboss.logging.Logger;

/**
 * Follows each build on its node to the end. The row says who must ask next and by when, so if a
 * replica or the node dies, the next question takes the build up again.
 */
@Singleton
class Builds {
  /** Longer than a question to a node may take. */
  static final Duration LEASE = Duration.ofSeconds(10);

  private static final Logger LOG = Logger.getLogger(Builds.class);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);
  private static final Duration LONGEST_WITH_RESTARTS = Duration.ofHours(2);
  private static final int MAX_MESSAGE_LENGTH = 1_000;

  private final SnapshotRows rows;
  private final Nodes nodes;
  private final PeerCalls calls;
  private final ExecutorService threads;

  Builds(SnapshotRows rows, Nodes nodes, PeerCalls calls, @VirtualThreads ExecutorService threads) {
    this.rows = rows;
    this.nodes = nodes;
    this.calls = calls;
    this.threads = threads;
  }

  @Scheduled(every = "2s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void resumeOverdue() {
    rows.claimOverdue().forEach(id -> follow(id, Duration.ZERO));
  }

  /** Goes on in the background, and waits this long for the end. */
  void follow(UUID id, Duration wait) {
    var ended = new CountDownLatch(1);
    threads.execute(() -> {
      try {
        Optional<Snapshot> building = rows.whileBuilding(id, this::place);
        while (building.isPresent()) {
          building = ask(building.get());
        }
      } catch (RuntimeException e) {
        LOG.warnf("The build of snapshot %s is taken up later: %s", id, e);
      } finally {
        ended.countDown();
      }
    });
    var _ = Uninterruptibles.awaitUninterruptibly(ended, wait);
  }

  private void place(Snapshot snapshot) {
    if (snapshot.node == null) {
      snapshot.node = nodes.roomiest().orElse(null);
    }
  }

  /** Empty if there is nothing more to ask for now. */
  private Optional<Snapshot> ask(Snapshot snapshot) {
    BuildReply reply;
    try {
      reply = build(snapshot);
    } catch (StatusRuntimeException e) {
      rows.whileBuilding(snapshot.id, row -> bearSilence(row, e));
      return Optional.empty();
    }
    return rows.whileBuilding(snapshot.id, row -> hear(row, reply));
  }

  private BuildReply build(Snapshot snapshot) {
    if (snapshot.node == null) {
      throw io.grpc.Status.UNAVAILABLE.withDescription("no node is up").asRuntimeException();
    }
    var request = SnapshotRef.newBuilder().setId(snapshot.id.toString()).build();
    return calls.call(
        new Peer.Node(snapshot.node.id),
        snapshot.node.address,
        PeerCalls.Kind.QUICK,
        channel -> NodeSnapshotsGrpc.newBlockingStub(channel).build(request));
  }

  private static void hear(Snapshot row, BuildReply reply) {
    Instant now = Instant.now();
    if (reply.hasBuilt()) {
      row.finish(reply.getBuilt());
    } else if (reply.hasFailure()) {
      fail(row, reply.getFailure());
    } else if (row.updatedAt.plus(LONGEST_WITH_RESTARTS).isBefore(now)) {
      fail(row, "its node did not finish it in " + LONGEST_WITH_RESTARTS.toHours() + " hours");
    } else {
      row.heardAt = now;
      row.dueAt = now.plus(LEASE);
    }
  }

  private static void bearSilence(Snapshot row, StatusRuntimeException cause) {
    row.dueAt = Instant.now();
    if (requireNonNull(row.heardAt).plus(LONGEST_SILENCE).isBefore(row.dueAt)) {
      fail(
          row,
          "its node did not answer for "
              + LONGEST_SILENCE.toMinutes()
              + " minutes: "
              + cause.getMessage());
    }
  }

  private static void fail(Snapshot row, String why) {
    row.become(
        Snapshot.State.FAILED,
        Ascii.truncate(
            CharMatcher.javaIsoControl().replaceFrom(why, ' '), MAX_MESSAGE_LENGTH, "..."));
  }
}
