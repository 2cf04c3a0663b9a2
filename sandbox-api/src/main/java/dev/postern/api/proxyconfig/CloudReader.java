package dev.postern.api.proxyconfig;

import dev.postern.api.http.Field;
import dev.postern.policy.InvalidInput;
import dev.postern.policy.ServiceAccount;
import dev.postern.policy.Template;
import dev.postern.proto.SecretReference.Form;
import java.util.List;
import java.util.stream.Stream;

/** Reads the credentials of one cloud rule, and moves their secrets into {@link Credentials}. */
record CloudReader(Credentials credentials, HeaderOwner.OfRule owner) {
  private static final int MAX_KEY_FILE_BYTES = 64 << 10;

  Aws aws(Field aws) {
    List.of("role_arn", "session_tags", "subject_scope")
        .forEach(key -> aws.get(key).refuseUnbuilt());
    aws.allowOnly(
        List.of(
            "access_key_id",
            "secret_access_key",
            "session_token",
            "role_arn",
            "session_tags",
            "subject_scope",
            "description"));
    return new Aws(
        secret(aws, "access_key_id", Form.FORM_HEADER),
        secret(aws, "secret_access_key", Form.FORM_HEADER),
        aws.get("session_token").isBlank() ? null : secret(aws, "session_token", Form.FORM_HEADER));
  }

  Gcp gcp(Field gcp) {
    List<String> federated =
        List.of("workload_identity_provider", "service_account_email", "subject_scope");
    federated.forEach(key -> gcp.get(key).refuseUnbuilt());
    gcp.allowOnly(
        Stream.concat(
                Stream.of("service_account_json", "scopes", "description"), federated.stream())
            .toList());
    List<String> scopes = Entries.patterns(gcp.get("scopes"), CloudReader::scope);
    if (scopes.isEmpty()) {
      throw gcp.get("scopes")
          .invalid(
              "must name at least one scope, such as https://www.googleapis.com/auth/cloud-platform");
    }
    return new Gcp(secret(gcp, "service_account_json", Form.FORM_SERVICE_ACCOUNT), scopes);
  }

  private CloudSecret secret(Field parent, String name, Form form) {
    Field secret = parent.get(name);
    if (!secret.isPresent()) {
      throw secret.invalid("is required");
    }
    secret.allowOnly(List.of("type", "value", "is_set", "description"));
    Field value = secret.get("value");
    return switch (Entries.keyword(secret.get("type"))) {
      case "workspace_secret" -> {
        Template template = value.parse(Template::parse);
        if (!template.isOneReference()) {
          throw value.invalid("must be one reference and nothing else, as in {KEY}");
        }
        if (owner.enabled()) {
          template.keys().forEach(key -> credentials.refer(value, key, owner.hosts(), form));
        }
        yield new CloudSecret(ConfigHeader.Type.WORKSPACE_SECRET, template.toString(), null);
      }
      case "opaque" -> {
        credentials.addOpaque(
            value,
            owner,
            "/" + name,
            form == Form.FORM_HEADER ? Credentials::headerValue : CloudReader::keyFile);
        yield new CloudSecret(ConfigHeader.Type.OPAQUE, null, true);
      }
      default -> throw secret.get("type").invalid("must be workspace_secret or opaque");
    };
  }

  private static String keyFile(Field value) {
    String text = value.text(MAX_KEY_FILE_BYTES).strip();
    if (!text.isEmpty()) {
      var _ = value.parse(ServiceAccount::parse);
    }
    return text;
  }

  private static String scope(String text) {
    if (!text.strip().matches("[!#-\\[\\]-~]{1,256}")) { // RFC 6749, section 3.3
      throw new InvalidInput("a scope is one word of at most 256 characters");
    }
    return text.strip();
  }
}
