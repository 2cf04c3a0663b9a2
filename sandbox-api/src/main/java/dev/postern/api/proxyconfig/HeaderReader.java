package dev.postern.api.proxyconfig;

import static dev.postern.api.proxyconfig.ConfigHeader.Type.OPAQUE;
import static dev.postern.api.proxyconfig.ConfigHeader.Type.PLAINTEXT;
import static dev.postern.api.proxyconfig.ConfigHeader.Type.WORKSPACE_SECRET;

import dev.postern.api.http.Field;
import dev.postern.policy.HeaderName;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.Template;
import dev.postern.proto.SecretReference.Form;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads the headers of one rule or callback, and moves their secrets into {@link Credentials}. */
record HeaderReader(Credentials credentials, HeaderOwner owner) {
  private static final int MAX_HEADERS = 64;

  List<ConfigHeader> read(Field headers) {
    Set<String> names = new HashSet<>();
    return headers.list(
        MAX_HEADERS,
        header -> {
          header.allowOnly(List.of("name", "type", "value", "is_set", "description"));
          HeaderName name = header.get("name").parse(HeaderName::parse);
          if (!names.add(name.lowerCase())) {
            throw header.get("name").invalid("this list sets " + name + " twice");
          }
          return header(name.toString(), header.get("type"), header.get("value"));
        });
  }

  private ConfigHeader header(String name, Field type, Field value) {
    return switch (Entries.keyword(type)) {
      case "plaintext" ->
          new ConfigHeader(name, PLAINTEXT, value.parse(HeaderValue::parse).text(), null);
      case "workspace_secret" -> {
        if (!(owner instanceof HeaderOwner.OfRule rule)) {
          throw type.invalid("must be plaintext or opaque in a callback");
        }
        Template template = value.parse(Template::parse);
        if (rule.enabled()) {
          template
              .keys()
              .forEach(key -> credentials.refer(value, key, rule.hosts(), Form.FORM_HEADER));
        }
        yield new ConfigHeader(name, WORKSPACE_SECRET, template.toString(), null);
      }
      case "opaque" -> {
        credentials.addOpaque(value, owner, name, Credentials::headerValue);
        yield new ConfigHeader(name, OPAQUE, null, true);
      }
      default -> throw type.invalid("must be plaintext, workspace_secret or opaque");
    };
  }
}
