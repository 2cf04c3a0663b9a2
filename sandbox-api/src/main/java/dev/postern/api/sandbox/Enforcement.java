package dev.postern.api.sandbox;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.postern.api.http.ApiError;
import dev.postern.api.node.NodeAddress;
import dev.postern.api.node.NodeClient;
import dev.postern.api.node.Occasion;
import dev.postern.proto.SandboxReport;
import io.grpc.StatusRuntimeException;
import io.quarkus.virtual.threads.VirtualThreads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.jboss.logging.Logger;

/** Has nodes apply committed revisions now, rather than after their next heartbeat. */
@Singleton
public class Enforcement {
  /** Under the 10 s that SDKs give a call. */
  public static final Duration USUAL_WAIT = Duration.ofSeconds(8);

  private static final Logger LOG = Logger.getLogger(Enforcement.class);

  private final NodeClient nodes;
  private final ExecutorService threads;

  Enforcement(NodeClient nodes, @VirtualThreads ExecutorService threads) {
    this.nodes = nodes;
    this.threads = threads;
  }

  /**
   * Returns what the sandbox then is, with no state if its node does not know it.
   *
   * @throws StatusRuntimeException if its node does not answer
   */
  public SandboxReport apply(Revision revision, Duration wait) {
    return reportOf(
        revision, sync(revision.node(), List.of(revision), new Occasion.Change(), wait));
  }

  /** The same, and its idle time starts again. */
  SandboxReport applyForUse(Revision revision, Duration wait) {
    return reportOf(revision, sync(revision.node(), List.of(revision), new Occasion.Use(), wait));
  }

  /** What to tell a user whose sandbox's node did not answer. */
  public static ApiError outage(StatusRuntimeException e) {
    return ApiError.unavailable("the call to the sandbox's node failed: " + e.getMessage());
  }

  /** The same, if its node could not reach another service. */
  static ApiError outage(SandboxReport report) {
    return ApiError.unavailable("the sandbox can't start for now: " + report.getMessage());
  }

  /** Applies these on all their nodes at once, and returns those that are not in force. */
  public List<Revision> missed(List<Revision> revisions, Occasion occasion) {
    List<CompletableFuture<List<Revision>>> byNode =
        revisions.stream().collect(groupingBy(Revision::node)).entrySet().stream()
            .map(e ->
                CompletableFuture.supplyAsync(
                    () -> missedOn(e.getKey(), e.getValue(), occasion), threads))
            .toList();
    return byNode.stream().flatMap(missed -> missed.join().stream()).toList();
  }

  private List<Revision> missedOn(NodeAddress node, List<Revision> revisions, Occasion occasion) {
    try {
      Map<UUID, SandboxReport> reports = sync(node, revisions, occasion, USUAL_WAIT);
      return revisions.stream().filter(each -> isMissed(each, reportOf(each, reports))).toList();
    } catch (StatusRuntimeException e) {
      LOG.warnf(
          "Node %s did not apply %d revisions: %s", node.id(), revisions.size(), e.getMessage());
      return revisions;
    }
  }

  /**
   * A sandbox that is stopped or gone, or had failed before this revision, has nothing to enforce.
   */
  private static boolean isMissed(Revision wanted, SandboxReport report) {
    return switch (report.getState()) {
      case STATE_RUNNING, UNRECOGNIZED -> report.getRevision() < wanted.number();
      case STATE_FAILED -> wanted.status() != Status.FAILED;
      case STATE_STOPPED, STATE_DELETED, STATE_UNSPECIFIED -> false;
    };
  }

  private Map<UUID, SandboxReport> sync(
      NodeAddress node, List<Revision> revisions, Occasion occasion, Duration wait) {
    return nodes.sync(
        node,
        revisions.stream().collect(toMap(Revision::sandbox, Revision::number)),
        occasion,
        wait);
  }

  private static SandboxReport reportOf(Revision revision, Map<UUID, SandboxReport> reports) {
    return reports.getOrDefault(revision.sandbox(), SandboxReport.getDefaultInstance());
  }
}
