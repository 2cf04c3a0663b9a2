package dev.postern.api.workspace;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Ascii;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Routes;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jspecify.annotations.Nullable;

/** Workspaces and their keys. Wherever a route takes a workspace's name, it takes its id too. */
@Path(Routes.OPERATOR + "/workspaces")
@RunOnVirtualThread
public class WorkspaceResource implements ForOperators {
  private static final int MAX_KEY_NAME_BYTES = 256;

  record WorkspaceView(UUID id, String name, Instant createdAt) {
    WorkspaceView(Workspace workspace) {
      this(workspace.id, workspace.name, workspace.createdAt);
    }
  }

  /** Only the reply that issues a key has the key itself. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record KeyView(UUID id, String name, Scope scope, Instant createdAt, @Nullable String key) {
    KeyView(ApiKey row, @Nullable String key) {
      this(row.id, row.name, row.scope, row.createdAt, key);
    }
  }

  private final Workspaces workspaces;
  private final ApiKeys keys;
  private final SecureRandom random = new SecureRandom();

  WorkspaceResource(Workspaces workspaces, ApiKeys keys) {
    this.workspaces = workspaces;
    this.keys = keys;
  }

  @POST
  @ResponseStatus(201)
  @Described(
      value = "Create a workspace, with the operator's key",
      example =
          """
          {"name": "research"}
          """)
  public WorkspaceView create(InputStream body) {
    Field request = JsonBody.read(body);
    request.allowOnly(List.of("name"));
    String name = Ascii.toLowerCase(request.get("name").text().strip());
    if (!name.matches("[a-z0-9][a-z0-9._-]{0,31}")) { // too short to be taken for an id
      throw request
          .get("name")
          .invalid(
              "must be 1 to 32 letters, digits, '.', '_' or '-', and start with a letter or digit");
    }
    Workspace made = workspaces.create(name);
    Actor.operator(made.id).did("workspace.create", name);
    return new WorkspaceView(made);
  }

  @GET
  @Described("List workspaces")
  public List<WorkspaceView> list() {
    return workspaces.all().stream().map(WorkspaceView::new).toList();
  }

  @POST
  @Path("{workspace}/keys")
  @ResponseStatus(201)
  @Described(
      value = "Issue a key, of scope all or boxes",
      example =
          """
          {"name": "agent-runner", "scope": "boxes"}
          """)
  public KeyView issueKey(String workspace, InputStream body) {
    Field request = JsonBody.read(body);
    request.allowOnly(List.of("name", "scope"));
    Scope scope = Scope.read(request.get("scope"));
    String name = request.get("name").optional(given -> given.text(MAX_KEY_NAME_BYTES)).orElse("");
    byte[] bits = new byte[32];
    random.nextBytes(bits);
    String key = "pst_" + HexFormat.of().formatHex(bits);
    ApiKey issued = keys.issue(workspaces.get(workspace).id, key, name.strip(), scope);
    Actor.operator(issued.workspaceId).did("key.issue", issued.id);
    return new KeyView(issued, key);
  }

  @GET
  @Path("{workspace}/keys")
  @Described("List a workspace's keys")
  public List<KeyView> listKeys(String workspace) {
    return keys.of(workspaces.get(workspace).id).stream()
        .map(key -> new KeyView(key, null))
        .toList();
  }

  @DELETE
  @Path("{workspace}/keys/{id}")
  @Described("Revoke a key")
  public void revokeKey(String workspace, String id) {
    UUID owner = workspaces.get(workspace).id;
    if (!keys.revoke(owner, id)) {
      throw ApiError.of(404, "NotFound", "the workspace has no key with this id");
    }
    Actor.operator(owner).did("key.revoke", Ascii.toLowerCase(id));
  }
}
