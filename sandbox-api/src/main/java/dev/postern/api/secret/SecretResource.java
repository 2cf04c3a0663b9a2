package dev.postern.api.secret;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.Field;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.Page;
import dev.postern.api.http.Query;
import dev.postern.api.sandbox.SecretUsers;
import dev.postern.api.workspace.Caller;
import dev.postern.policy.BoundHosts;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.policy.ServiceAccount;
import dev.postern.policy.Typed;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The caller's workspace secrets. No route returns a value. */
@Path("/api/{version:v[12]}/workspaces/current/secrets")
@RunOnVirtualThread
public class SecretResource {
  private static final int MAX_BATCH = 100;
  private static final int MAX_HOSTS = 256;
  private static final int MAX_VALUE_BYTES = 64 << 10;

  /** The memory that one secret's hosts may take, as a message and as text. */
  private static final long MAX_HOSTS_BYTES = MAX_HOSTS * 512;

  record Listed(String key) {}

  record Config(String hostPattern, String source) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Stored(String key, @Nullable List<Config> configs) {
    static Stored of(String key, @Nullable List<String> hosts) {
      return new Stored(
          key,
          hosts == null ? null : hosts.stream().map(host -> new Config(host, "CUSTOM")).toList());
    }
  }

  @RegisterForReflection(targets = {Listing.class, Listed.class})
  record Listing(List<Stored> items, @Nullable String nextCursor) {}

  private final Caller caller;
  private final SecretsClient vault;
  private final Rotation rotation;
  private final SecretUsers users;

  SecretResource(Caller caller, SecretsClient vault, Rotation rotation, SecretUsers users) {
    this.caller = caller;
    this.vault = vault;
    this.rotation = rotation;
    this.users = users;
  }

  /** Version 1 gives a bare list, and version 2 pages. */
  @GET
  @Described(
      value = "List secrets' keys: version v1 gives a list, and v2 a page",
      query = "page_size cursor include_configs")
  public Object list(String version, UriInfo uri) {
    List<String> keys = vault.keys(workspace());
    if (version.equals("v1")) {
      return keys.stream().map(Listed::new).toList();
    }
    var query = new Query(uri);
    Page page = Page.of(query);
    boolean withHosts =
        query.choice("include_configs", List.of("true", "false")).equals(Optional.of("true"));
    query.refuseOthers();
    List<String> rest =
        keys.stream()
            .filter(key -> key.compareTo(page.cursor().orElse("")) > 0)
            .skip(page.offset())
            .toList();
    if (withHosts) {
      caller.allowance().await(page.items(rest).size() * MAX_HOSTS_BYTES);
    }
    Map<String, List<String>> hosts =
        withHosts ? vault.hosts(workspace(), page.items(rest)) : Map.of();
    return new Listing(
        page.items(rest).stream().map(key -> Stored.of(key, hosts.get(key))).toList(),
        page.last(rest).orElse(null));
  }

  @POST
  @Described(
      value = "Write secrets; a null value deletes one",
      example =
          """
          [{"key": "OPENAI_API_KEY", "value": "sk-..."}]
          """)
  public Response writeAll(InputStream body) {
    Field batch = JsonBody.read(body);
    if (!batch.isList()) {
      throw batch.invalid("must be a list of objects, each with a key and a value");
    }
    Map<String, Edit> edits = new HashMap<>();
    for (Field entry : batch.list(MAX_BATCH, entry -> entry)) {
      String key = entry.get("key").parse(SecretKey::parse).toString();
      Field value = entry.get("value");
      if (value.isLeftOut()) {
        throw value.invalid("is required; null deletes the secret");
      }
      Edit edit =
          value
              .optional(
                  given -> new Edit(Optional.of(secret(key, given)), hosts(entry.get("configs"))))
              .orElse(Edit.DELETE);
      if (edits.put(key, edit) != null) {
        throw entry.get("key").invalid("is in this list twice");
      }
    }
    rotation.apply(caller, edits);
    return Response.ok("null", "application/json").build();
  }

  @PUT
  @Path("{name}")
  @Described(
      value = "Write a secret, or the hosts that it is bound to",
      example =
          """
          {"value": "sk-...", "configs": [{"host_pattern": "api.openai.com"}]}
          """)
  public Stored write(String name, InputStream body) {
    String key = keyInPath(name);
    Field entry = JsonBody.read(body);
    entry.allowOnly(List.of("key", "value", "configs"));
    var edit =
        new Edit(
            entry.get("value").optional(value -> secret(key, value)), hosts(entry.get("configs")));
    UUID workspace = workspace();
    if (edit.value().isPresent() || edit.hosts().isPresent()) {
      rotation.apply(caller, Map.of(key, edit));
    }
    List<String> hosts = vault.hosts(workspace, List.of(key)).get(key);
    if (hosts == null && edit.value().isEmpty()) {
      throw entry.get("value").invalid("is required for a new secret");
    }
    return Stored.of(key, hosts);
  }

  @DELETE
  @Path("{name}")
  @Described("Delete a secret")
  public void delete(String name) {
    rotation.apply(caller, Map.of(keyInPath(name), Edit.DELETE));
  }

  /** Any text may be stored, but not over a value in use if no rule could use the new one. */
  private Secret secret(String key, Field value) {
    String text = value.text(MAX_VALUE_BYTES);
    if (Typed.strip(text).isEmpty()) {
      throw value.invalid("must not be empty");
    }
    Optional<String> unfit = InvalidInput.faultOf(() -> HeaderValue.parse(text));
    Optional<String> noKeyFile = InvalidInput.faultOf(() -> ServiceAccount.parse(text));
    if (unfit.isPresent() && noKeyFile.isPresent() && users.exist(workspace(), key)) {
      throw value.invalid(
          text.strip().startsWith("{")
              ? "a sandbox uses this secret, and the value " + noKeyFile.get()
              : "a sandbox uses this secret, and " + unfit.get());
    }
    return Secret.of(text);
  }

  private static Optional<BoundHosts> hosts(Field configs) {
    return configs.optional(given -> BoundHosts.parse(given.list(MAX_HOSTS, SecretResource::host)));
  }

  private static String host(Field config) {
    List<String> unbuilt = List.of("header_name", "header_value_template");
    unbuilt.forEach(key -> config.get(key).refuseUnbuilt());
    config.allowOnly(Stream.concat(Stream.of("host_pattern", "source"), unbuilt.stream()).toList());
    return config.get("host_pattern").parse(BoundHosts::pattern).toString();
  }

  private UUID workspace() {
    caller.requireSecretsScope();
    return caller.workspace();
  }

  private static String keyInPath(String name) {
    try {
      return SecretKey.parse(name).toString();
    } catch (InvalidInput e) {
      throw ApiError.invalid(List.of("path", "key"), String.valueOf(e.getMessage()));
    }
  }
}
