package dev.postern.node.snapshot.image;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;

/** A registry's JSON: manifests, configs and tokens. */
final class Documents {
  private static final int MAX_MEBIBYTES = 4;
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(StreamReadConstraints.builder().maxTokenCount(100_000).build())
              .build());

  private Documents() {}

  static byte[] read(InputStream content) throws IOException {
    byte[] bytes = content.readNBytes((MAX_MEBIBYTES << 20) + 1);
    if (bytes.length > MAX_MEBIBYTES << 20) {
      throw new IOException("the registry sent a document of over " + MAX_MEBIBYTES + " MiB");
    }
    return bytes;
  }

  /** Jackson's own messages quote the input, which may hold a token. */
  static JsonNode parse(byte[] document) throws IOException {
    try {
      return JSON.readTree(document);
    } catch (IOException _) {
      throw new IOException("the registry sent a document that is not JSON, or has too many parts");
    }
  }
}
