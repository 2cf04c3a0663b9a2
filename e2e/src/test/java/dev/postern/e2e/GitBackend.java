package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** Serves the repositories in a folder with {@code git http-backend}, by CGI (RFC 3875). */
final class GitBackend implements Handler<HttpServerRequest> {
  private final Path root;
  private final List<Integer> pushedSizes = new CopyOnWriteArrayList<>();

  GitBackend(Path root) {
    this.root = root;
  }

  /** The length of each body that was posted as part of a push. */
  List<Integer> pushedSizes() {
    return List.copyOf(pushedSizes);
  }

  @Override
  public void handle(HttpServerRequest request) {
    request.body().onSuccess(body -> Thread.startVirtualThread(() -> answer(request, body)));
  }

  private void answer(HttpServerRequest request, Buffer body) {
    if (request.path().endsWith("/git-receive-pack")) {
      pushedSizes.add(body.length());
    }
    String reply =
        Unchecked.get(() -> {
          Files.write(root.resolve("request"), body.getBytes());
          String cgi = "cd \"$GIT_PROJECT_ROOT\" && git http-backend <request >reply";
          Host.run(variables(request), List.of("sh", "-c", cgi)).output();
          return Files.readString(root.resolve("reply"), ISO_8859_1);
        });
    String[] headAndBody = reply.split("\r\n\r\n", 2);
    headAndBody[0]
        .lines()
        .map(line -> line.split(": ", 2))
        .forEach(field -> request.response().putHeader(field[0], field[1]));
    request.response().end(Buffer.buffer(headAndBody[1].getBytes(ISO_8859_1)));
  }

  private Map<String, String> variables(HttpServerRequest request) {
    return Map.of(
        "GIT_PROJECT_ROOT", root.toString(),
        "GIT_HTTP_EXPORT_ALL", "1",
        "REMOTE_USER", "x-access-token",
        "REQUEST_METHOD", request.method().name(),
        "PATH_INFO", request.path(),
        "QUERY_STRING", Objects.toString(request.query(), ""),
        "CONTENT_TYPE", Objects.toString(request.getHeader("Content-Type"), ""));
  }
}
