package dev.postern.node.proxy.aws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import dev.postern.policy.Secret;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * AWS Signature Version 4, with one key. For one event loop.
 *
 * <p>The AWS SDK's signer would take the request apart and rebuild it, where we must sign a target
 * byte for byte as it is forwarded. It also signs chunks only of a body that it pulls and cuts
 * itself, where ours are pushed, already cut. It is this class's oracle in the tests.
 */
final class SigV4 {
  static final String ALGORITHM = "AWS4-HMAC-SHA256";
  static final String EMPTY_HASH =
      "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private static final HexFormat HEX = HexFormat.of();
  private static final int MAX_KEPT_KEYS = 16;

  private final String keyId;
  private final Secret secretKey;
  private final Map<String, Mac> macs = new HashMap<>();
  private final MessageDigest sha256;
  private long second;
  private String time = "";

  SigV4(String keyId, Secret secretKey) {
    this.keyId = keyId;
    this.secretKey = secretKey;
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A request's signature, and then each of the chain that follows from it. */
  final class Chain {
    private final String time;
    private final String scope;
    private final Mac mac;
    private String last = "";

    private Chain(String time, Scope where) {
      this.time = time;
      scope = time.substring(0, 8) + "/" + where.region() + "/" + where.service() + "/aws4_request";
      mac = macFor(scope);
    }

    String chunk(ByteBuffer data) {
      return sign(ALGORITHM + "-PAYLOAD", last + "\n" + EMPTY_HASH + "\n" + hash(data));
    }

    /** Each trailer is a line of {@code name:value}. */
    String trailers(String lines) {
      return sign(ALGORITHM + "-TRAILER", last + "\n" + hash(lines));
    }

    private String sign(String algorithm, String hashes) {
      last =
          HEX.formatHex(
              mac.doFinal(
                  (algorithm + "\n" + time + "\n" + scope + "\n" + hashes).getBytes(ISO_8859_1)));
      return last;
    }
  }

  /**
   * Sets {@code X-Amz-Date} and {@code Authorization}.
   *
   * @param signs whether a header, by its lower-case name, is signed; ours always are
   */
  Chain sign(
      HttpRequest head, Scope scope, Predicate<String> signs, String payloadHash, Instant now) {
    if (now.getEpochSecond() != second) {
      second = now.getEpochSecond();
      time = TIME.format(now);
    }
    HttpHeaders headers = head.headers().set("x-amz-date", time);
    var signed = new TreeMap<String, String>();
    for (var header : headers) {
      String name = Ascii.toLowerCase(header.getKey());
      if (name.equals("host") || name.startsWith("x-amz-") || signs.test(name)) {
        signed.merge(
            name, Canonical.value(header.getValue()), (earlier, later) -> earlier + "," + later);
      }
    }
    String names = String.join(";", signed.keySet());
    var request = new StringBuilder(512).append(head.method().name()).append('\n');
    Canonical.target(head.uri(), scope.isS3(), request);
    signed.forEach((name, value) -> request.append(name).append(':').append(value).append('\n'));
    request.append('\n').append(names).append('\n').append(payloadHash);

    var chain = new Chain(time, scope);
    String signature = chain.sign(ALGORITHM, hash(request.toString()));
    headers.set(
        HttpHeaderNames.AUTHORIZATION,
        ALGORITHM
            + " Credential="
            + keyId
            + "/"
            + chain.scope
            + ", SignedHeaders="
            + names
            + ", Signature="
            + signature);
    return chain;
  }

  String hash(ByteBuffer bytes) {
    sha256.update(bytes.duplicate());
    return HEX.formatHex(sha256.digest());
  }

  private String hash(String bytes) {
    return HEX.formatHex(sha256.digest(bytes.getBytes(ISO_8859_1)));
  }

  private Mac macFor(String scope) {
    if (macs.size() > MAX_KEPT_KEYS) {
      macs.clear();
    }
    return macs.computeIfAbsent(
        scope,
        _ -> {
          Mac mac = mac(Bytes.concat("AWS4".getBytes(US_ASCII), secretKey.reveal()));
          for (String part : Splitter.on('/').split(scope)) {
            mac = mac(mac.doFinal(part.getBytes(US_ASCII)));
          }
          return mac;
        });
  }

  private static Mac mac(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
