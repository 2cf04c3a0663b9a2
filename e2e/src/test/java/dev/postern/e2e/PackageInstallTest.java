package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Packages that come through a host with a rule, compressed on the way, pass their own checksums.
 */
class PackageInstallTest extends EndToEnd {
  private static final String PACKAGES =
      """
      mkdir -p package demo-1.0.dist-info; head -c 2M /dev/urandom | base64 | tee package/data > demo.txt
      echo '{"name": "demo", "version": "1.0.0"}' > package/package.json; tar -czf demo.tgz package
      printf 'Metadata-Version: 2.1\\nName: demo\\nVersion: 1.0\\n' > demo-1.0.dist-info/METADATA
      printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > demo-1.0.dist-info/WHEEL
      touch demo-1.0.dist-info/RECORD; python3 -m zipfile -c demo-1.0-py3-none-any.whl demo.txt demo-1.0.dist-info
      printf '{"name": "demo", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "demo", "version": "1.0.0",
        "dist": {"tarball": "https://api.test/demo.tgz", "integrity": "sha512-%s"}}}}' "$(openssl sha512 -binary demo.tgz | base64 -w0)" > demo
      echo "https://api.test/demo-1.0-py3-none-any.whl --hash=sha256:$(sha256sum < *.whl | cut -c-64)" > requirements.txt
      sha256sum < demo.txt
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/usr/bin/pip install -q --no-index --require-hashes -t . -r https://api.test/requirements.txt; sha256sum < demo.txt",
        "npm install --silent --no-audit --no-update-notifier --registry https://api.test demo; sha256sum < node_modules/demo/data"
      })
  void install(String command, @TempDir Path dir) {
    String digest =
        Host.run("bash", "-c", TestTools.script("cd '" + dir + "'\n" + PACKAGES)).output();
    String credential = newSecret();
    Origin origin =
        internet
            .https("api.test", options -> options.setCompressionSupported(true))
            .answer(request ->
                request
                    .response()
                    .end(
                        Buffer.buffer(
                            Unchecked.get(
                                () -> Files.readAllBytes(Path.of(dir + request.path()))))));

    assertThat(api.boxAuthorizedFor("api.test", credential).run(TestTools.script(command)).output())
        .isEqualTo(digest);

    assertThat(origin.requests())
        .hasSizeGreaterThan(1)
        .allMatch(request -> credential.equals(request.header("Authorization")));
  }
}
