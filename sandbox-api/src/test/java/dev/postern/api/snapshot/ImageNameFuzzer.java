package dev.postern.api.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.InvalidInput;
import java.net.URI;
import java.util.Optional;
import java.util.function.Function;

/** The name of an image or of a snapshot, or a registry's URL. */
public final class ImageNameFuzzer {
  private ImageNameFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    TaggedName.parse(text)
        .ifPresent(name ->
            assertThat(TaggedName.parse(name.name() + ":" + name.tagOrLatest()))
                .contains(new TaggedName(name.name(), Optional.of(name.tagOrLatest()))));
    read(text, ImageName::registryAt)
        .ifPresent(registry -> assertThat(ImageName.registryAt(registry)).isEqualTo(registry));
    read(text, ImageName::parse)
        .ifPresent(image -> {
          String path = "/v2/" + image.repository() + "/manifests/" + image.version();
          URI url = URI.create("https://" + image.registry() + path).normalize();
          assertThat(url.getRawAuthority()).isEqualTo(image.registry());
          assertThat(url.getPath()).isEqualTo(path);
        });
  }

  private static <T> Optional<T> read(String text, Function<String, T> parser) {
    try {
      return Optional.of(parser.apply(text));
    } catch (InvalidInput _) {
      return Optional.empty();
    }
  }
}
