package dev.postern.api.sandbox;

import com.google.common.base.Strings;
import dev.postern.api.http.ApiError;
import dev.postern.api.node.Node;
import dev.postern.api.proxyconfig.Credentials;
import dev.postern.api.proxyconfig.Submission;
import dev.postern.api.snapshot.Snapshots;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.BindRequest;
import dev.postern.proto.SandboxReport;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** What a sandbox should be. Its node converges on this row. */
@Entity
@DynamicUpdate
public class Sandbox {
  /** The revision of a sandbox whose secrets are not bound yet. No node hears of it. */
  static final long UNPUBLISHED = 0;

  private static final Duration LONGEST_START = Duration.ofMinutes(2);

  @Id UUID id;
  UUID workspaceId;
  String name;
  @ManyToOne Node node;

  @Enumerated(EnumType.STRING)
  Status status;

  @Nullable String statusMessage;

  /** Grows with every change that the node must apply, a new value of a secret included. */
  long revision;

  @JdbcTypeCode(SqlTypes.JSON)
  Settings settings;

  UUID snapshotId;

  @JdbcTypeCode(SqlTypes.JSON)
  RunConfig snapshotRunConfig;

  /** Copied from its {@link StoredConfig}, so that a command need not read that. */
  @JdbcTypeCode(SqlTypes.JSON)
  Map<String, String> ruleEnvVars;

  @Nullable String bindingId;

  /** The workspace secrets that its enabled rules use. */
  @JdbcTypeCode(SqlTypes.ARRAY)
  List<String> secretKeys;

  UUID createdBy;
  UUID updatedBy;
  Instant createdAt;
  Instant updatedAt;
  @Nullable Instant stoppedAt;

  /** When the {@link Sweeper} takes over a start or an erasure, or deletes it for being stopped. */
  @Nullable Instant dueAt;

  /** It has no node yet. */
  static Sandbox of(Caller caller, CreateRequest request) {
    boolean needsBinding = !request.proxy().credentials().isEmpty();
    var sandbox = new Sandbox();
    sandbox.id = request.id();
    sandbox.workspaceId = caller.workspace();
    sandbox.createdBy = caller.key();
    sandbox.updatedBy = caller.key();
    sandbox.snapshotId = request.snapshot().id();
    sandbox.snapshotRunConfig = request.snapshot().runConfig();
    sandbox.name = request.name();
    sandbox.status = Status.PROVISIONING;
    sandbox.revision = needsBinding ? UNPUBLISHED : 1;
    sandbox.settings = request.settings();
    sandbox.use(request.proxy(), needsBinding ? newBindingId(request.id()) : null);
    sandbox.createdAt = now();
    sandbox.updatedAt = sandbox.createdAt;
    sandbox.dueAt = sandbox.createdAt.plus(request.timeout()).plus(Sweeper.GRACE);
    return sandbox;
  }

  static String newBindingId(UUID sandbox) {
    return sandbox + "/" + UUID.randomUUID();
  }

  /** As precise as PostgreSQL, so that a time reads the same before and after it is stored. */
  public static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MICROS);
  }

  public Revision current() {
    return new Revision(id, revision, node.where(), status);
  }

  /** What a command gets unless it says otherwise. */
  public RunConfig runDefaults() {
    return settings.runConfig().over(RunConfig.of(ruleEnvVars)).over(snapshotRunConfig);
  }

  /** Its own variables stay out of a snapshot, since they may be secrets. */
  public Snapshots.Source asSource() {
    checkChangeable();
    if (status == Status.STOPPED && !settings.persistent()) {
      throw ApiError.of(
          409, "Conflict", "the sandbox is stopped and not persistent, so it has no files");
    }
    RunConfig run = runDefaults();
    return new Snapshots.Source(
        id,
        node,
        settings.fsCapacityBytes(),
        new RunConfig(run.user(), run.workDir(), snapshotRunConfig.envVars()));
  }

  /** The request that lets its node have these, with kept values from its current binding. */
  BindRequest bindRequest(Credentials credentials, String binding) {
    return credentials
        .toBindRequest()
        .setBindingId(binding)
        .setKeptFrom(Strings.nullToEmpty(bindingId))
        .setNodeId(node.id)
        .setWorkspaceId(workspaceId.toString())
        .build();
  }

  void checkChangeable() {
    if (status.isEnding()) {
      throw ApiError.of(409, "Conflict", "the sandbox is being deleted");
    }
    if (revision == UNPUBLISHED) {
      throw ApiError.unavailable("the sandbox is still being created");
    }
  }

  void change(String newName, Settings newSettings, UUID key) {
    checkChangeable();
    name = newName;
    settings = newSettings;
    updatedBy = key;
    revise(revision);
    updatedAt = now();
    scheduleDeletion();
  }

  void use(Submission proxy, @Nullable String binding) {
    ruleEnvVars = proxy.config().envVars();
    secretKeys = proxy.credentials().keys();
    bindingId = binding;
  }

  void stop() {
    if (status == Status.PROVISIONING || status.isEnding()) {
      throw ApiError.of(
          400, "InvalidRequest", "a sandbox that is " + status.wireName() + " can't be stopped");
    }
    if (status != Status.STOPPED) {
      revise(revision);
      become(Status.STOPPED, null);
    }
  }

  void wake() {
    if (status == Status.STOPPED) {
      revise(revision);
      become(Status.PROVISIONING, null);
      dueAt = updatedAt.plus(LONGEST_START);
    }
  }

  /**
   * Takes its node's word. Being stopped is a goal too, so only a wake ends it; and a report of it
   * counts only if no wake has come since.
   */
  void observe(Status reported, SandboxReport report) {
    boolean outdated = reported == Status.STOPPED && report.getRevision() < revision;
    if (!status.isEnding() && status != Status.STOPPED && !outdated) {
      become(reported, Strings.emptyToNull(report.getMessage().replace('\0', ' ')));
    }
  }

  void end(Status ending) {
    if (revision != UNPUBLISHED) {
      revise(revision);
    }
    become(revision == UNPUBLISHED ? Status.DISCARDED : ending, null);
    dueAt = updatedAt.plus(Sweeper.GRACE);
  }

  /** Whoever was starting or erasing it has died or could not reach its node; or it has expired. */
  void becomeOverdue() {
    if (status.isEnding()) {
      dueAt = now().plus(Sweeper.GRACE);
    } else if (status == Status.STOPPED) {
      end(Status.DELETING);
    } else if (revision == UNPUBLISHED) {
      end(Status.DISCARDED);
    } else {
      become(Status.FAILED, "its node did not start it in time");
    }
  }

  /** Its node has a revision that the database has lost, in a restore or a failover. */
  void overtake(SandboxReport ahead) {
    if (ahead.getRevision() > revision) {
      revise(ahead.getRevision());
      if (ahead.getState() == SandboxReport.State.STATE_RUNNING) {
        wake();
      }
    }
  }

  /** The least that a new revision is, so that it is above any that the database may have lost. */
  static long clock() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  private void revise(long after) {
    revision = Math.max(after + 1, clock());
  }

  private void become(Status next, @Nullable String message) {
    status = next;
    statusMessage = message;
    updatedAt = now();
    stoppedAt = next == Status.STOPPED ? updatedAt : null;
    dueAt = null;
    scheduleDeletion();
  }

  private void scheduleDeletion() {
    if (stoppedAt != null) {
      int kept = settings.deleteAfterStopSeconds();
      dueAt = kept == 0 ? null : stoppedAt.plusSeconds(kept);
    }
  }
}
