package dev.postern.api.workspace;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.base.Ascii;
import dev.postern.api.http.ApiError;
import io.quarkus.hibernate.orm.panache.PanacheRepositoryBase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.UUID;

/** The workspace table. */
@ApplicationScoped
@Transactional
class Workspaces implements PanacheRepositoryBase<Workspace, UUID> {
  Workspace create(String name) {
    int made =
        getEntityManager()
            .createNativeQuery(
                "insert into workspace (id, name) values (gen_random_uuid(), ?1) on conflict do nothing")
            .setParameter(1, name)
            .executeUpdate();
    if (made == 0) {
      throw ApiError.of(409, "Conflict", "name: " + quote(name) + " is taken");
    }
    return find("name", name).singleResult();
  }

  List<Workspace> all() {
    return list("order by name");
  }

  Workspace get(String nameOrId) {
    return find(
            "name = ?1 or cast(id as string) = ?1", Ascii.toLowerCase(nameOrId).replace('\0', ' '))
        .firstResultOptional()
        .orElseThrow(
            () -> ApiError.of(404, "NotFound", "there is no workspace " + quote(nameOrId)));
  }
}
