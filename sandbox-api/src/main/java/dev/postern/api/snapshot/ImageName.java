package dev.postern.api.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.postern.policy.Destination;
import dev.postern.policy.InvalidInput;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An image, named as Docker does: {@code [REGISTRY/]REPOSITORY[:TAG][@DIGEST]}.
 *
 * @param registry the {@code host[:port]} to ask
 * @param version the digest if there is one, or else the tag
 */
record ImageName(String registry, String repository, String version) {
  static final String PATH =
      "[a-z0-9]++(?:(?:[.]|__?+|-++)[a-z0-9]++)*+(?:/[a-z0-9]++(?:(?:[.]|__?+|-++)[a-z0-9]++)*+)*+";
  static final String TAG = "\\w[\\w.-]{0,127}";
  static final String LATEST = "latest";

  private static final int MAX_LENGTH = 1_024;
  private static final String DOCKER_HUB = "registry-1.docker.io";
  private static final Set<String> DOCKER_HUB_ALIASES =
      Set.of("docker.io", "index.docker.io", "registry.hub.docker.com");
  private static final Pattern HOST = Pattern.compile("(localhost|[^/]*[.:][^/]*)/");
  private static final Pattern REST =
      Pattern.compile(
          "(%s)(?::(%s))?(?:@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?".formatted(PATH, TAG));

  static ImageName parse(String typed) {
    String text = typed.strip().replaceFirst("(?i)^(docker|https)://", "");
    if (text.length() > MAX_LENGTH) {
      throw new InvalidInput("an image's name has at most " + MAX_LENGTH + " characters");
    }
    Matcher host = HOST.matcher(text);
    boolean hosted = host.lookingAt();
    Matcher rest = REST.matcher(text.substring(hosted ? host.end() : 0));
    if (!rest.matches()) {
      throw new InvalidInput(
          "an image is [REGISTRY/]REPOSITORY[:TAG][@sha256:DIGEST], with its repository in lower case");
    }
    String registry = hosted ? registryAt(host.group(1)) : DOCKER_HUB;
    boolean official = registry.equals(DOCKER_HUB) && !rest.group(1).contains("/");
    return new ImageName(
        registry,
        (official ? "library/" : "") + rest.group(1),
        requireNonNullElse(rest.group(3), requireNonNullElse(rest.group(2), LATEST)));
  }

  /** The registry that a URL, or a bare host, stands for. A path means nothing. */
  static String registryAt(String url) {
    String authority = url.strip().replaceFirst("(?i)^https://", "");
    if (authority.contains("://") || authority.contains("@")) {
      throw new InvalidInput("a registry is reached over HTTPS, and its address holds no password");
    }
    String registry =
        Destination.parse(authority.split("/", 2)[0], Destination.HTTPS).authority(true);
    return DOCKER_HUB_ALIASES.contains(registry) ? DOCKER_HUB : registry;
  }
}
