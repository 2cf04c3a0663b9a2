package dev.postern.node.sandbox;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the programs in a sandbox trust the proxy's roots, beside the snapshot's own. */
final class Trust {
  private static final String BUNDLE = "/etc/ssl/certs/ca-certificates.crt";
  private static final String ADDED_ROOTS = "/etc/postern/roots.pem";
  private static final String JAVA_STORE = "/etc/postern/cacerts";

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
      var added = new StringBuilder();
      for (int i = 0; i < roots.size(); i++) {
        String pem = pem(roots.get(i));
        added.append(pem);
        // Where update-ca-certificates looks when it makes the bundle anew.
        layer.add("/usr/local/share/ca-certificates/postern-" + i + ".crt", pem);
      }
      String own = new String(layer.snapshot().read(BUNDLE).orElse(new byte[0]), US_ASCII);
      String bundle = (own.stripTrailing() + "\n" + added).stripLeading();
      layer.add(BUNDLE, bundle);
      layer.add(ADDED_ROOTS, added.toString());
      layer.add(JAVA_STORE, javaStore(bundle));
    } catch (GeneralSecurityException e) {
      throw new IOException("making the trust store failed: " + e.getMessage(), e);
    }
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
    var pem = new ByteArrayInputStream(bundle.getBytes(US_ASCII));
    for (Certificate root : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
      store.setCertificateEntry("root-" + store.size(), root);
    }
    var bytes = new ByteArrayOutputStream();
    store.store(bytes, "changeit".toCharArray());
    return bytes.toByteArray();
  }
}
