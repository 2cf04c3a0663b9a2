package dev.postern.api;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithName;
import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import org.eclipse.microprofile.config.spi.Converter;

/** The operator's settings. */
@ConfigMapping(prefix = "postern")
public interface ApiConfig {
  /** Where clients reach this API. Each {@code dataplane_url} starts with it. */
  @WithConverter(WebUrl.class)
  URI publicUrl();

  /** Refuses what a path can't be added to. */
  final class WebUrl implements Converter<URI> {
    @Override
    public URI convert(String text) {
      if (!text.strip().matches("(?i)https?://[^/?#@\\s]+(/[^?#\\s]*)?")) {
        throw new IllegalArgumentException(
            "POSTERN_PUBLIC_URL: write http[s]://HOST[:PORT][/PATH]");
      }
      return URI.create(text.strip());
    }
  }

  /** The origin of that URL, as a browser writes it. It issues the signatures of callbacks. */
  static String originOf(URI url) {
    return (url.getScheme() + "://" + url.getRawAuthority())
        .toLowerCase(Locale.ROOT)
        .replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2");
  }

  /** An image to take the place of the default snapshot. */
  Optional<String> defaultImage();

  /** The secrets service's {@code host:port}. */
  @WithName("secrets.address")
  String secretsAddress();

  /** In hex. A database with no workspace gets the workspace {@code default}, with this key. */
  @WithName("bootstrap.api-key-sha256")
  Optional<String> firstKeySha256();

  /** In hex. Without it, the operator's routes are closed. */
  Optional<String> operatorKeySha256();
}
