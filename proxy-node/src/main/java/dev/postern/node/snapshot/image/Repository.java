package dev.postern.node.snapshot.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import dev.postern.node.Web;
import dev.postern.policy.Destination;
import dev.postern.policy.Secret;
import dev.postern.proto.SnapshotSpec;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads one repository of a registry, as the OCI distribution specification has it. */
final class Repository {
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final Pattern PARAMETER =
      Pattern.compile("\\b(realm|service)=\"([^\"]*)\"", Pattern.CASE_INSENSITIVE);
  private static final String ACCEPTED =
      String.join(
          ", ",
          "application/vnd.oci.image.index.v1+json",
          "application/vnd.oci.image.manifest.v1+json",
          "application/vnd.docker.distribution.manifest.list.v2+json",
          "application/vnd.docker.distribution.manifest.v2+json",
          "*/*");

  /** A reply, and who gave it after any redirects. */
  private record Answer(Url from, Web.Reply reply) {}

  private final Web web;
  private final Url root;
  private final String name;
  private final Optional<Secret> login;
  private Optional<Secret> authorization = Optional.empty();

  /** The login is a whole {@code Authorization} value. It is sent only when it is asked for. */
  Repository(Web web, SnapshotSpec.Image image, Optional<Secret> login) {
    this.web = web;
    this.login = login;
    name = image.getRepository();
    root = new Url(Destination.parse(image.getRegistry(), Destination.HTTPS), "/v2/" + name + "/");
  }

  /** Opens {@code manifests/VERSION} or {@code blobs/DIGEST}. */
  InputStream open(String path) throws IOException {
    Url url = root.resolve(path);
    Answer answer = follow(url, authorization);
    // Only the registry itself may ask for a login. A token that has expired is replaced here too.
    if (answer.reply.status() == 401 && answer.from.origin().equals(root.origin())) {
      answer.reply.close();
      authorization = meet(answer.reply.headers().get("WWW-Authenticate", ""));
      answer = follow(url, authorization);
    }
    return body(answer, name + "/" + path);
  }

  private Optional<Secret> meet(String challenge) throws IOException {
    if (!Ascii.toLowerCase(challenge).startsWith("bearer ")) {
      return login;
    }
    var parameters = new HashMap<String, String>();
    PARAMETER
        .matcher(challenge)
        .results()
        .forEach(found -> parameters.put(Ascii.toLowerCase(found.group(1)), found.group(2)));
    Url realm = root.resolve(parameters.getOrDefault("realm", ""));
    if (login.isPresent() && !realm.isSameSite(root)) {
      throw new IOException(
          root + " wants its password sent to " + realm + ", which is in another domain");
    }
    Url request =
        realm
            .with("service", parameters.getOrDefault("service", ""))
            .with("scope", "repository:" + name + ":pull");
    try (InputStream reply = body(follow(request, login), "a token for " + name)) {
      JsonNode tokens = Documents.parse(Documents.read(reply));
      String token = tokens.path("token").asText(tokens.path("access_token").asText());
      if (!token.matches("[!-~]+")) {
        throw new IOException(realm + " gave no token for " + name);
      }
      return Optional.of(Secret.of("Bearer " + token));
    }
  }

  /** The credential goes to the first URL's origin, and to no other. */
  private Answer follow(Url first, Optional<Secret> credential) throws IOException {
    Url url = first;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      var headers = new HashMap<>(Map.of("Accept", ACCEPTED));
      if (url.origin().equals(first.origin())) {
        credential.ifPresent(
            value -> headers.put("Authorization", new String(value.reveal(), UTF_8)));
      }
      Web.Reply reply = web.get(url.origin(), url.target(), headers);
      if (!REDIRECTS.contains(reply.status())) {
        return new Answer(url, reply);
      }
      reply.close();
      url = url.resolve(reply.headers().get("Location", ""));
    }
    throw new IOException(first + " redirected more than " + MAX_REDIRECTS + " times");
  }

  private InputStream body(Answer answer, String what) throws IOException {
    int status = answer.reply.status();
    if (status == 200) {
      return answer.reply.body();
    }
    answer.reply.close();
    String hint =
        switch (status) {
          case 401, 403 ->
              login.isPresent()
                  ? ": the image does not exist, or the registry's username and password don't open it"
                  : ": the image does not exist, or is private and needs a registry_id";
          case 404 -> ": it does not exist";
          case 429 -> ": it limits how often images are pulled";
          default -> "";
        };
    throw new IOException(answer.from + " answered " + status + " when asked for " + what + hint);
  }
}
