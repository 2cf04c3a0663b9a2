package dev.postern.api.file;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.postern.api.http.ApiError;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.james.mime4j.MimeException;
import org.apache.james.mime4j.stream.EntityState;
import org.apache.james.mime4j.stream.MimeConfig;
import org.apache.james.mime4j.stream.MimeTokenStream;
import org.apache.james.mime4j.stream.RawField;
import org.apache.james.mime4j.stream.RawFieldParser;
import org.apache.james.mime4j.stream.RecursionMode;
import org.jspecify.annotations.Nullable;

/** The one part of an upload's body, read as it arrives. */
final class FilePart {
  private static final int CHUNK_BYTES = 128 << 10;
  private static final MimeConfig CONFIG =
      MimeConfig.custom()
          .setStrictParsing(true)
          .setMaxContentLen(-1)
          .setMaxHeaderCount(16)
          .setMaxHeaderLen(8 << 10)
          .setMaxLineLen(8 << 10)
          .build();

  private final MimeTokenStream tokens = new MimeTokenStream(CONFIG);
  private final InputStream content;

  /** Reads up to the start of the file. */
  FilePart(InputStream body, @Nullable String contentType) {
    String type = requireNonNullElse(contentType, "text/plain");
    if (CharMatcher.anyOf("\r\n").matchesAnyOf(type)) {
      throw misshapen();
    }
    try {
      tokens.parseHeadless(body, type);
      if (tokens.getState() != EntityState.T_START_MULTIPART) {
        throw misshapen();
      }
      tokens.setRecursionMode(RecursionMode.M_FLAT); // Even if the file is itself a message.
      boolean named = false;
      for (EntityState state; (state = tokens.next()) != EntityState.T_BODY; ) {
        if (state == EntityState.T_END_MULTIPART) {
          throw misshapen();
        }
        named |= state == EntityState.T_FIELD && namesTheFile((RawField) tokens.getField());
      }
      if (!named) {
        throw misshapen();
      }
      content = tokens.getDecodedInputStream();
    } catch (IOException | MimeException _) {
      throw broken();
    }
  }

  /** Empty at the file's end, which comes only once the whole body has proved sound. */
  ByteString next() {
    try {
      byte[] chunk = new byte[CHUNK_BYTES];
      int length = content.readNBytes(chunk, 0, chunk.length);
      while (length == 0 && tokens.next() != EntityState.T_END_MULTIPART) {
        if (tokens.getState() == EntityState.T_BODY) {
          throw misshapen();
        }
      }
      return UnsafeByteOperations.unsafeWrap(chunk, 0, length);
    } catch (IOException | MimeException _) {
      throw broken();
    }
  }

  private static boolean namesTheFile(RawField header) {
    return header.getName().equalsIgnoreCase("Content-Disposition")
        && RawFieldParser.DEFAULT.parseRawBody(header).getParams().stream()
            .anyMatch(given ->
                given.getName().equalsIgnoreCase("name") && "file".equals(given.getValue()));
  }

  private static ApiError misshapen() {
    return ApiError.invalid(
        List.of("body"), "must be multipart/form-data with one part, named 'file'");
  }

  private static ApiError broken() {
    return ApiError.invalid(
        List.of("body"), "is cut short, or is not well-formed multipart/form-data");
  }
}
