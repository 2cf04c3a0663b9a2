package dev.postern.api.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Reads a request's body as JSON, whatever its {@code Content-Type} says. */
public final class JsonBody {
  private static final int MAX_MEBIBYTES = 2;
  private static final int MAX_CONFIG_MEBIBYTES = 16;
  private static final int MAX_TOKENS = 1_000_000;
  private static final int MAX_DEPTH = 32;
  private static final int MAX_KEY_LENGTH = 1_000;
  private static final List<Object> BODY = List.of("body");
  private static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxTokenCount(MAX_TOKENS)
                          .maxNameLength(MAX_KEY_LENGTH)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

  private JsonBody() {}

  /** An empty body is an absent field. */
  public static Field read(InputStream body) {
    return read(body, MAX_MEBIBYTES);
  }

  /** For a body that may hold a {@code proxy_config}, whose lists can be long. */
  public static Field readLarge(InputStream body) {
    return read(body, MAX_CONFIG_MEBIBYTES);
  }

  private static Field read(InputStream body, int mebibytes) {
    try {
      int tooMany = (mebibytes << 20) + 1;
      ByteString bytes =
          body instanceof Admission.Body sent
              ? sent.allowance.receive(sent, tooMany)
              : ByteString.copyFrom(body.readNBytes(tooMany));
      if (bytes.size() > mebibytes << 20) {
        throw ApiError.of(413, "PayloadTooLarge", "a body holds at most " + mebibytes + " MiB");
      }
      return new Field(BODY, JSON.readTree(bytes.newInput()));
    } catch (JsonProcessingException e) {
      throw ApiError.invalid(BODY, faultOf(e));
    } catch (IOException _) {
      throw ApiError.invalid(BODY, "is cut short, or is not UTF-8");
    }
  }

  /** Jackson's own messages quote the input, which may hold a secret. */
  private static String faultOf(JsonProcessingException e) {
    JsonLocation at = e.getLocation();
    String where =
        at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
    return switch (e) {
      case StreamConstraintsException _ ->
          "nests over %d deep, has over %d tokens, or has a key or number of over %d characters"
              .formatted(MAX_DEPTH, MAX_TOKENS, MAX_KEY_LENGTH);
      case MismatchedInputException _ -> "repeats a key, or goes on past its end," + where;
      default -> "is not valid JSON" + where;
    };
  }
}
