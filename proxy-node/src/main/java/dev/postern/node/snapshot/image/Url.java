package dev.postern.node.snapshot.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InternetDomainName;
import dev.postern.policy.Destination;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;

/** An HTTPS URL that a registry named. Its query may hold a token, so it prints only its origin. */
record Url(Destination origin, String target) {
  /** Where a {@code Location} or a realm leads from here. */
  Url resolve(String reference) throws IOException {
    try {
      URI next =
          URI.create(
              URI.create("https://" + origin.authority(true) + target)
                  .resolve(reference)
                  .toASCIIString());
      String authority = next.getRawAuthority();
      if ("https".equalsIgnoreCase(next.getScheme())
          && authority != null
          && !authority.contains("@")) {
        String path = next.getRawPath().isEmpty() ? "/" : next.getRawPath();
        return new Url(
            Destination.parse(authority, Destination.HTTPS),
            next.getRawQuery() == null ? path : path + "?" + next.getRawQuery());
      }
    } catch (IllegalArgumentException _) {
      // Its message quotes the URL.
    }
    throw new IOException(this + " pointed to something other than a plain https:// URL");
  }

  Url with(String name, String value) {
    String parameter = name + "=" + URLEncoder.encode(value, UTF_8);
    return new Url(origin, target + (target.contains("?") ? "&" : "?") + parameter);
  }

  /** Whether one owner has both hosts, as with registry-1.docker.io and auth.docker.io. */
  boolean isSameSite(Url other) {
    return site().equals(other.site());
  }

  private String site() {
    String host = origin.host().toString();
    if (!InternetDomainName.isValid(host)) {
      return host;
    }
    var name = InternetDomainName.from(host);
    if (name.hasPublicSuffix()) {
      return name.isPublicSuffix() ? host : name.topPrivateDomain().toString();
    }
    return name.parts().size() > 2 ? name.parent().toString() : host;
  }

  @Override
  public String toString() {
    return origin.authority(true);
  }
}
