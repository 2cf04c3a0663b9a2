package dev.postern.api.snapshot;

import com.google.common.base.CharMatcher;
import dev.postern.api.http.Field;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.WriteLoginRequest;
import java.util.List;
import java.util.UUID;

/** What a request says of a registry. An empty text is one that it leaves as it is. */
final class RegistryRequest {
  private static final int MAX_URL_BYTES = 2_048;
  private static final int MAX_USERNAME_BYTES = 1_024;
  private static final int MAX_PASSWORD_BYTES = 32 << 10;

  private final Field body;

  RegistryRequest(Field body) {
    this.body = body;
    body.get("aws_role_arn").refuseUnbuilt();
    if (!text("auth_type", MAX_USERNAME_BYTES).matches("(?i)(DOCKER_CONFIG)?")) {
      throw body.get("auth_type")
          .invalid("only DOCKER_CONFIG, a username and password, is supported");
    }
  }

  Registry toNew(Caller caller) {
    for (String key : List.of("name", "url", "username", "password")) {
      if (body.get(key).text().isBlank()) {
        throw body.get(key).invalid("is required");
      }
    }
    var registry = new Registry();
    registry.id = UUID.randomUUID();
    registry.workspaceId = caller.workspace();
    registry.createdBy = caller.key();
    applyTo(registry, caller);
    registry.createdAt = registry.updatedAt;
    return registry;
  }

  void applyTo(Registry registry, Caller caller) {
    String name = text("name", MAX_URL_BYTES);
    if (!name.isEmpty()) {
      if (!Registries.NAME.matcher(name).matches()) {
        throw body.get("name").invalid("must be 1 to 255 letters, digits, '.', '_' or '-'");
      }
      registry.name = name;
    }
    String url = text("url", MAX_URL_BYTES);
    if (!url.isEmpty()) {
      String host = body.get("url").parse(ImageName::registryAt);
      if (password().isEmpty() && !host.equals(registry.host())) {
        throw body.get("password").invalid("must be sent again when the url names another host");
      }
      registry.url = url;
    }
    if (text("username", MAX_USERNAME_BYTES).contains(":")) {
      throw body.get("username").invalid("can't hold a ':'");
    }
    password();
    registry.updatedBy = caller.key();
    registry.updatedAt = Sandbox.now();
  }

  /** It prints the password: never log it. */
  WriteLoginRequest toLogin(Registry registry) {
    return WriteLoginRequest.newBuilder()
        .setRegistryId(registry.id.toString())
        .setHost(registry.host())
        .setUsername(text("username", MAX_USERNAME_BYTES))
        .setPassword(password())
        .build();
  }

  /** A line end, as a file or a pipe adds it, is no part of it. */
  private String password() {
    return CharMatcher.anyOf("\r\n")
        .trimTrailingFrom(
            body.get("password").optional(given -> given.text(MAX_PASSWORD_BYTES)).orElse(""));
  }

  private String text(String key, int maxBytes) {
    return body.get(key).optional(given -> given.text(maxBytes)).orElse("").strip();
  }
}
