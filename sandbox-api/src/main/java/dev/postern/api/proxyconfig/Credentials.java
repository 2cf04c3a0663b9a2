package dev.postern.api.proxyconfig;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.postern.api.http.ApiError;
import dev.postern.api.http.Field;
import dev.postern.policy.HeaderValue;
import dev.postern.policy.Secret;
import dev.postern.policy.SecretKey;
import dev.postern.proto.BindRequest;
import dev.postern.proto.SecretReference;
import dev.postern.proto.SecretReference.Form;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** What a submitted config needs from the secrets service, gathered while it is read. */
public final class Credentials {
  private static final int MAX_REFERENCES = 256;

  /** A binding is one Vault entry, and those hold 1 MiB. */
  private static final int MAX_BYTES = 256 << 10;

  private record Use(Field firstAt, Set<String> hosts, Set<Form> forms) {}

  private final Map<String, Use> references = new LinkedHashMap<>();
  private final Map<String, Secret> opaqueValues = new LinkedHashMap<>();
  private final KeptValues kept = new KeptValues();
  private boolean signsCallbacks;
  private int bytes;

  void refer(Field at, SecretKey key, List<String> hosts, Form form) {
    Use use =
        references.computeIfAbsent(
            key.toString(), _ -> new Use(at, new LinkedHashSet<>(), new TreeSet<>()));
    use.forms().add(form);
    if (references.size() > MAX_REFERENCES) {
      throw at.invalid("a config uses at most " + MAX_REFERENCES + " workspace secrets");
    }
    for (String host : hosts) {
      count(at, use.hosts().add(host) ? host.length() : 0);
    }
  }

  /** An empty value keeps the stored one. Callbacks with one URL may share a value. */
  void addOpaque(Field at, HeaderOwner owner, String header, Function<Field, String> read) {
    String handle = owner.handle(header);
    Secret value = Secret.of(at.optional(read).orElse(""));
    Secret earlier = opaqueValues.put(handle, value);
    if (earlier == null) {
      count(at, handle.length() + value.reveal().length);
    } else if (owner instanceof HeaderOwner.OfRule) {
      throw at.invalid("another rule of this name has this opaque header too: rename one");
    } else if (!Arrays.equals(earlier.reveal(), value.reveal())) {
      throw at.invalid("another callback with this URL gives this opaque header another value");
    }
    if (value.reveal().length == 0) {
      kept.add(handle, at);
    }
  }

  static String headerValue(Field value) {
    return value.parse(HeaderValue::parse).text();
  }

  void needSigningKey() {
    signsCallbacks = true;
  }

  public KeptValues kept() {
    return kept;
  }

  /** Whether the config needs no binding. */
  public boolean isEmpty() {
    return references.isEmpty() && opaqueValues.isEmpty() && !signsCallbacks;
  }

  /** The keys of the workspace secrets in use. */
  public List<String> keys() {
    return List.copyOf(references.keySet());
  }

  /** The request that binds these, lacking only to whom. */
  public BindRequest.Builder toBindRequest() {
    BindRequest.Builder request = BindRequest.newBuilder();
    references.forEach((key, use) ->
        request.addReferences(
            SecretReference.newBuilder()
                .setKey(key)
                .addAllHosts(use.hosts())
                .addAllForms(use.forms())));
    opaqueValues.forEach(
        (handle, value) -> request.putOpaqueValues(handle, ByteString.copyFrom(value.reveal())));
    kept.handles().forEach(request::removeOpaqueValues);
    return request.addAllKeptHandles(kept.handles()).setSignsCallbacks(signsCallbacks);
  }

  /** Names every refused secret, at the header that uses the first. */
  public ApiError explain(Map<String, String> refusals) {
    List<String> keys = keys().stream().filter(refusals::containsKey).toList();
    return requireNonNull(references.get(keys.getFirst()))
        .firstAt()
        .invalid(String.join("; ", keys.stream().map(refusals::get).toList()));
  }

  private void count(Field at, int moreBytes) {
    bytes += moreBytes;
    if (bytes > MAX_BYTES) {
      throw at.invalid(
          "a config's opaque values, and the hosts of its secrets, take at most %d KiB"
              .formatted(MAX_BYTES >> 10));
    }
  }
}
