package dev.postern.api.sandbox;

import com.google.common.base.Strings;
import dev.postern.api.http.ApiError;
import dev.postern.api.node.Node;
import dev.postern.api.proxyconfig.Credentials;
import dev.postern.api.proxyconfig.Submission;
import dev.postern.proto.BindRequest;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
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

  /** Copied from its {@link StoredConfig}, so that a command need not read that. */
  @JdbcTypeCode(SqlTypes.JSON)
  Map<String, String> ruleEnvVars;

  @Nullable String bindingId;

  /** The workspace secrets that its enabled rules use. */
  @JdbcTypeCode(SqlTypes.ARRAY)
  List<String> secretKeys;

  Instant createdAt;
  Instant updatedAt;

  /** While it is being created or erased: when the {@link Sweeper} takes over. */
  @Nullable Instant dueAt;

  /** It has no node yet. */
  static Sandbox of(UUID workspace, CreateRequest request) {
    boolean needsBinding = !request.proxy().credentials().isEmpty();
    var sandbox = new Sandbox();
    sandbox.id = request.id();
    sandbox.workspaceId = workspace;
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
  static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MICROS);
  }

  public Revision current() {
    return new Revision(id, revision, node.where(), status);
  }

  /** What a command gets unless it says otherwise. */
  public RunConfig runDefaults() {
    return settings.runConfig().over(RunConfig.of(ruleEnvVars));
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

  void reconfigure(Submission proxy, @Nullable String binding) {
    use(proxy, binding);
    revision++;
    updatedAt = now();
  }

  private void use(Submission proxy, @Nullable String binding) {
    ruleEnvVars = proxy.config().envVars();
    secretKeys = proxy.credentials().keys();
    bindingId = binding;
  }

  void end(Status ending) {
    status = ending;
    statusMessage = null;
    revision += revision == UNPUBLISHED ? 0 : 1;
    updatedAt = now();
    dueAt = updatedAt.plus(Sweeper.GRACE);
  }

  /** Whoever was creating or erasing it has died, or could not reach its node. */
  void becomeOverdue() {
    if (status.isEnding()) {
      dueAt = now().plus(Sweeper.GRACE);
    } else if (revision == UNPUBLISHED) {
      end(Status.DISCARDED);
    } else {
      status = Status.FAILED;
      statusMessage = "its node did not start it in time";
      updatedAt = now();
      dueAt = null;
    }
  }
}
