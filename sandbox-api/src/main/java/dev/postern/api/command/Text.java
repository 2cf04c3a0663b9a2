package dev.postern.api.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStreamReader;

/**
 * Output as a JSON string, decoded while it is sent, so that it takes only the memory that {@link
 * Output} has counted. Bytes that are not UTF-8 become U+FFFD.
 */
final class Text extends JsonSerializable.Base {
  private final ByteString bytes;

  Text(ByteString bytes) {
    this.bytes = bytes;
  }

  @Override
  public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
    json.writeString(new InputStreamReader(bytes.newInput(), UTF_8), -1);
  }

  @Override
  public void serializeWithType(
      JsonGenerator json, SerializerProvider provider, TypeSerializer type) throws IOException {
    serialize(json, provider);
  }
}
