package dev.postern.api.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.policy.InvalidInput;
import java.net.URI;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageNameTest {
  private static final String DIGEST = "sha256:" + "0".repeat(64);

  @ParameterizedTest
  @CsvSource({
    "python:3,                        registry-1.docker.io, library/python, 3",
    "' ubuntu ',                      registry-1.docker.io, library/ubuntu, latest",
    "docker.io/python,                registry-1.docker.io, library/python, latest",
    "team/my_app:V1.2-rc,             registry-1.docker.io, team/my_app,    V1.2-rc",
    "https://GHCR.io:443/a/b--c/d:1,  ghcr.io,              a/b--c/d,       1",
    "registry.test:5000/app,          registry.test:5000,   app,            latest"
  })
  void anImageIsNamedAsInDocker(String typed, String registry, String repository, String tag) {
    assertThat(ImageName.parse(typed)).isEqualTo(new ImageName(registry, repository, tag));
    assertThat(ImageName.parse(typed.strip() + "@" + DIGEST))
        .isEqualTo(new ImageName(registry, repository, DIGEST));
  }

  @Property(seed = "1", tries = 5_000)
  void anyTextIsRefusedOrSafeInAUrl(@ForAll("noise") String text) {
    ImageName image;
    try {
      image = ImageName.parse(text);
    } catch (InvalidInput _) {
      return;
    }
    String path = "/v2/" + image.repository() + "/manifests/" + image.version();
    URI url = URI.create("https://" + image.registry() + path).normalize();
    assertThat(url.getRawAuthority()).isEqualTo(image.registry());
    assertThat(url.getPath()).isEqualTo(path);
    assertThat(ImageName.registryAt(image.registry())).isEqualTo(image.registry());
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.of(
            "a",
            "b.io",
            "B",
            "1",
            "/",
            "/",
            ":",
            ".",
            "..",
            "_",
            "-",
            "@",
            "?",
            "#",
            "%",
            " ",
            "\n",
            "é",
            "[::1]",
            "https://",
            DIGEST)
        .list()
        .ofMaxSize(7)
        .map(parts -> String.join("", parts));
  }
}
