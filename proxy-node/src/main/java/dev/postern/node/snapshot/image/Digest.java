package dev.postern.node.snapshot.image;

import static dev.postern.policy.InvalidInput.quote;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import dev.postern.policy.InvalidInput;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;

/** The name of some content in a registry, such as {@code sha256:} and 64 hex digits. */
record Digest(String text) {
  private static final Pattern FORM = Pattern.compile("sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}");

  Digest {
    if (!FORM.matcher(text).matches()) {
      throw new InvalidInput(quote(text) + " is not a SHA-256 or SHA-512 digest");
    }
  }

  static Digest of(byte[] content) {
    return new Digest("sha256:" + Hashing.sha256().hashBytes(content));
  }

  HashingInputStream watch(InputStream content) {
    HashFunction function = text.startsWith("sha256") ? Hashing.sha256() : Hashing.sha512();
    return new HashingInputStream(function, content);
  }

  /** Reads the rest of what {@link #watch} returned, and throws unless it is this content. */
  void verify(HashingInputStream watched) throws IOException {
    ByteStreams.exhaust(watched);
    if (!text.endsWith(":" + watched.hash())) {
      throw new IOException("what the registry sent for " + text + " does not have that digest");
    }
  }
}
