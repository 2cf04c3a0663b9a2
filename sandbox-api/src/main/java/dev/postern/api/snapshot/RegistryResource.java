package dev.postern.api.snapshot;

import static dev.postern.policy.InvalidInput.quote;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Described;
import dev.postern.api.http.JsonBody;
import dev.postern.api.http.ListQuery;
import dev.postern.api.http.Query;
import dev.postern.api.http.Routes;
import dev.postern.api.secret.SecretsClient;
import dev.postern.api.workspace.Actor;
import dev.postern.api.workspace.Caller;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jspecify.annotations.Nullable;

/**
 * The caller's registries. A login is a secret: only a key that manages secrets changes one, and no
 * call returns it.
 */
@Path(Routes.SANDBOXES + "/registries")
@RunOnVirtualThread
public class RegistryResource {
  record RegistryView(
      UUID id,
      String name,
      String url,
      String authType,
      UUID createdBy,
      UUID updatedBy,
      Instant createdAt,
      Instant updatedAt) {
    static RegistryView of(Registry row) {
      return new RegistryView(
          row.id,
          row.name,
          row.url,
          "DOCKER_CONFIG",
          row.createdBy,
          row.updatedBy,
          row.createdAt,
          row.updatedAt);
    }
  }

  /** Some clients read {@code items}, and others {@code registries}. */
  record RegistryListing(
      List<RegistryView> items,
      List<RegistryView> registries,
      @Nullable String nextCursor,
      int offset) {}

  private final Caller caller;
  private final Registries registries;
  private final SpareLogins spares;
  private final SecretsClient secrets;

  RegistryResource(
      Caller caller, Registries registries, SpareLogins spares, SecretsClient secrets) {
    this.spares = spares;
    this.caller = caller;
    this.registries = registries;
    this.secrets = secrets;
  }

  @POST
  @ResponseStatus(201)
  @Described(
      value = "Store a registry's login",
      example =
          """
          {"name": "company", "url": "registry.example.com", "username": "reader", "password": "..."}
          """)
  public RegistryView create(InputStream body) {
    caller.requireSecretsScope();
    var request = new RegistryRequest(JsonBody.read(body));
    Registry registry = request.toNew(caller);
    Actor actor = caller.actor();
    requireFreeName(registry);
    return RegistryView.of(writeLogin(actor, request, registry, () -> registries.add(registry)));
  }

  @GET
  @Described(value = "List registries", query = Described.LIST)
  public RegistryListing list(UriInfo uri) {
    ListQuery.Found found = registries.find(caller, new Query(uri));
    List<RegistryView> items =
        registries.inOrder(found.ids()).stream().map(RegistryView::of).toList();
    return new RegistryListing(items, items, found.nextCursor(), found.nextOffset());
  }

  @GET
  @Path("{name}")
  @Described("Get a registry, without its login")
  public RegistryView get(String name) {
    return RegistryView.of(named(name));
  }

  @PATCH
  @Path("{name}")
  @Described(
      value = "Change a registry",
      example =
          """
          {"username": "reader", "password": "..."}
          """)
  public RegistryView update(String name, InputStream body) {
    caller.requireSecretsScope();
    var request = new RegistryRequest(JsonBody.read(body));
    Registry registry = named(name);
    Actor actor = caller.actor();
    request.applyTo(registry, caller);
    requireFreeName(registry);
    return RegistryView.of(
        writeLogin(
            actor,
            request,
            registry,
            () ->
                registries
                    .change(registry.id, row -> request.applyTo(row, caller))
                    .orElseThrow(() -> notFound(name))));
  }

  @DELETE
  @Path("{name}")
  @Described("Delete a registry and its login")
  public void delete(String name) {
    caller.requireSecretsScope();
    UUID id = named(name).id;
    SpareLogins.Note note = spares.note(id);
    registries.remove(id);
    caller.actor().did("registry.delete", id);
    try {
      spares.settle(note);
    } catch (ApiError e) {
      throw ApiError.unavailable(
          "the deletion is stored, and will finish by itself; for now, " + e.getMessage());
    }
  }

  /** The login comes first, so that no registry is ever without one. */
  private Registry writeLogin(
      Actor actor, RegistryRequest request, Registry registry, Supplier<Registry> store) {
    SpareLogins.Note note = spares.note(registry.id);
    actor.attempt(
        "registry.write", registry.id, () -> secrets.writeLogin(request.toLogin(registry)));
    try {
      return store.get();
    } finally {
      spares.settle(note);
    }
  }

  private void requireFreeName(Registry registry) {
    if (registries
        .lookUp(caller.workspace(), registry.name)
        .filter(other -> !other.id.equals(registry.id))
        .isPresent()) {
      throw Registries.taken(registry.name);
    }
  }

  private Registry named(String name) {
    return registries.lookUp(caller.workspace(), name).orElseThrow(() -> notFound(name));
  }

  private static ApiError notFound(String name) {
    return ApiError.of(404, "NotFound", "there is no registry " + quote(name));
  }
}
