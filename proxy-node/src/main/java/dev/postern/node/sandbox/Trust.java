package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.postern.node.PublicRoots;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Makes the programs in a sandbox trust the proxy's roots, beside the snapshot's own. */
final class Trust {
  private static final String BUNDLE = "/etc/ssl/certs/ca-certificates.crt";
  private static final String ADDED_ROOTS = "/etc/postern/roots.pem";
  private static final String JAVA_STORE = "/etc/postern/cacerts";

  /** Where Debian, Alpine, Red Hat and SUSE keep their roots. */
  private static final List<String> BUNDLES =
      List.of(
          BUNDLE,
          "/etc/ssl/cert.pem",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/pki/tls/cert.pem",
          "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
          "/etc/ssl/ca-bundle.pem",
          "/var/lib/ca-certificates/ca-bundle.pem");

  /** Where their tools look when they make a bundle anew. The first is made if it is missing. */
  private static final List<String> ANCHORS =
      List.of(
          "/usr/local/share/ca-certificates",
          "/etc/pki/ca-trust/source/anchors",
          "/etc/pki/trust/anchors");

  private static final Pattern PEM =
      Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*+)-----END CERTIFICATE-----\\n?");

  /** For programs that bring roots of their own, and so ignore the system's. */
  private static final List<String> BUNDLE_VARIABLES =
      List.of(
          "SSL_CERT_FILE", // OpenSSL, Go, httpx, uv
          "AWS_CA_BUNDLE",
          "CARGO_HTTP_CAINFO",
          "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
          "CONDA_SSL_VERIFY",
          "CURL_CA_BUNDLE",
          "GIT_SSL_CAINFO",
          "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
          "HTTPLIB2_CA_CERTS",
          "PIP_CERT",
          "REQUESTS_CA_BUNDLE");

  private Trust() {}

  static Map<String, String> variables() {
    var variables = new HashMap<String, String>();
    BUNDLE_VARIABLES.forEach(name -> variables.put(name, BUNDLE));
    variables.put("NODE_EXTRA_CA_CERTS", ADDED_ROOTS); // npm and Bun too
    variables.put("DENO_CERT", ADDED_ROOTS);
    variables.put("JAVA_TOOL_OPTIONS", "-Djavax.net.ssl.trustStore=" + JAVA_STORE);
    return variables;
  }

  static void install(List<X509Certificate> roots, Layer layer) throws IOException {
    try {
      for (String folder : ANCHORS) {
        if (folder.equals(ANCHORS.getFirst()) || layer.snapshot().isDirectory(folder)) {
          for (int i = 0; i < roots.size(); i++) {
            layer.add(anchor(folder, i), pem(roots.get(i)));
          }
        }
      }
      Map<String, String> own = bundles(layer.snapshot());
      // Hosts that the proxy does not decrypt show their real certificates.
      own.putIfAbsent(
          BUNDLE, own.isEmpty() ? pem(PublicRoots.all()) : own.values().iterator().next());
      String added = pem(roots);
      for (var bundle : own.entrySet()) {
        layer.add(
            bundle.getKey(),
            (bundle.getValue().stripTrailing() + "\n" + added).getBytes(ISO_8859_1));
      }
      layer.add(ADDED_ROOTS, added);
      layer.add(JAVA_STORE, javaStore(own.get(BUNDLE) + added));
    } catch (GeneralSecurityException e) {
      throw new IOException("making the trust store failed: " + e.getMessage(), e);
    }
  }

  /** Undoes {@link #install} in a copy of a sandbox's changes. Roots that it added itself stay. */
  static void uninstall(List<X509Certificate> roots, GuestFiles changes) throws IOException {
    Layer.remove(changes, requireNonNull(Path.of(ADDED_ROOTS).getParent()));
    for (String folder : ANCHORS) {
      for (int i = 0; i < roots.size(); i++) {
        Layer.remove(changes, Path.of(anchor(folder, i)));
      }
    }
    for (var bundle : bundles(changes).entrySet()) {
      String rest =
          PEM.matcher(bundle.getValue())
              .replaceAll(block -> parse(block).filter(roots::contains).isPresent() ? "" : "$0");
      if (!rest.equals(bundle.getValue())) {
        Path file = changes.root().resolve(changes.locate(Path.of(bundle.getKey())).orElseThrow());
        Files.writeString(file, rest, ISO_8859_1);
      }
    }
  }

  private static String anchor(String folder, int index) {
    return folder + "/postern-" + index + ".crt";
  }

  /** Those that hold a certificate, by path. */
  private static Map<String, String> bundles(GuestFiles files) throws IOException {
    var found = new LinkedHashMap<String, String>();
    for (String path : BUNDLES) {
      files
          .read(path)
          .map(bytes -> new String(bytes, ISO_8859_1))
          .filter(PEM.asPredicate())
          .ifPresent(text -> found.put(path, text));
    }
    return found;
  }

  /** Empty if it is broken, as one in an image may be. */
  private static Optional<Certificate> parse(MatchResult block) {
    try {
      var pem = new ByteArrayInputStream(block.group().getBytes(ISO_8859_1));
      return Optional.of(CertificateFactory.getInstance("X.509").generateCertificate(pem));
    } catch (GeneralSecurityException | RuntimeException _) {
      return Optional.empty();
    }
  }

  private static String pem(List<X509Certificate> certificates) throws GeneralSecurityException {
    var text = new StringBuilder();
    for (Certificate certificate : certificates) {
      text.append(pem(certificate));
    }
    return text.toString();
  }

  private static String pem(Certificate certificate) throws GeneralSecurityException {
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded())
        + "\n-----END CERTIFICATE-----\n";
  }

  /** In the JKS format, which every version of Java reads without a password. */
  private static byte[] javaStore(String bundle) throws GeneralSecurityException, IOException {
    var store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Certificate root :
        PEM.matcher(bundle).results().flatMap(block -> parse(block).stream()).toList()) {
      store.setCertificateEntry("root-" + store.size(), root);
    }
    var bytes = new ByteArrayOutputStream();
    store.store(bytes, "changeit".toCharArray());
    return bytes.toByteArray();
  }
}
