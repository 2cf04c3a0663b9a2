package dev.postern.secrets.ca;

import static dev.postern.secrets.vault.Vault.await;
import static java.util.Map.entry;

import dev.postern.peer.Peer;
import dev.postern.proto.SignIntermediateReply;
import io.quarkus.vault.client.VaultClient;
import io.quarkus.vault.client.api.secrets.pki.VaultSecretsPKI;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;

/** The root that sandboxes trust. Its key never leaves Vault. */
@ApplicationScoped // Made on first use, after ClientSettings has run.
public class ProxyCa {
  private static final String MOUNT = "postern-proxy-ca";
  private static final String LIFETIME = "168h";

  /** A client whose clock is behind must still accept a new chain. */
  private static final String BACKDATING = "1h";

  private final VaultClient vault;

  ProxyCa(VaultClient vault) {
    this.vault = vault;
  }

  /** Takes only the key from the request: the name is the caller's, and it can sign no other CA. */
  public SignIntermediateReply signIntermediate(Peer.Node node, String csrPem) {
    // The client's own parameter class misspells not_before_duration, and Vault ignores it.
    Map<String, Object> parameters =
        Map.ofEntries(
            entry("csr", csrPem),
            entry("use_csr_values", false),
            entry("common_name", "Postern node " + node.id()),
            entry("exclude_cn_from_sans", true),
            entry("max_path_length", 0),
            entry("ttl", LIFETIME),
            entry("not_before_duration", BACKDATING));
    var request =
        VaultSecretsPKI.FACTORY.signIntermediate(MOUNT, null).builder().body(parameters).rebuild();
    var signed = await(vault.execute(request)).getResult().getData();
    return SignIntermediateReply.newBuilder()
        .setCertificatePem(signed.getCertificate())
        .setRootPem(signed.getIssuingCa())
        .build();
  }
}
