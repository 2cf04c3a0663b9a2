package dev.postern.api.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Content;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;

/**
 * Completes the generated description when the API is built. Routes read their bodies as {@link
 * Field}s, to name each fault, so the generator sees only a stream there.
 */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public class OpenApi implements OASFilter {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");
  private static final String ERROR =
      "{\"detail\": {\"error\": \"NotFound\", \"message\": \"there is no sandbox \\\"agent\\\"\"}}";
  private static final String INVALID =
      "{\"detail\": [{\"loc\": [\"body\", \"vcpus\"], \"msg\": \"vcpus: must be a whole number from 1 to 64\", \"type\": \"value_error\"}]}";

  @Override
  public void filterOpenAPI(OpenAPI api) {
    api.getPaths()
        .getPathItems()
        .values()
        .forEach(item -> item.getOperations().values().forEach(OpenApi::describe));
    Operation socket =
        OASFactory.createOperation()
            .operationId("executeSocket")
            .addTag("Execute")
            .summary("Run a command over a WebSocket, or attach to one")
            .responses(
                OASFactory.createAPIResponses()
                    .addAPIResponse(
                        "101",
                        OASFactory.createAPIResponse()
                            .description("Messages are JSON text: see docs/commands.md")));
    api.getPaths()
        .addPathItem(
            Routes.SANDBOXES + "/{name}/execute/ws", OASFactory.createPathItem().GET(socket));
    api.getPaths()
        .getPathItems()
        .forEach((path, item) -> {
          item.setParameters(
              PLACEHOLDER
                  .matcher(path)
                  .results()
                  .map(found -> parameter(found.group(1), Parameter.In.PATH))
                  .toList());
          item.getOperations().values().forEach(operation -> addCommon(path, operation));
        });
  }

  private static void describe(Operation operation) {
    List<String> id = Splitter.on('_').splitToList(operation.getOperationId());
    Described said = annotationOf(id.get(0), id.get(1));
    String subject = id.get(0).replaceAll(".*\\.|Resource$", "");
    operation
        .operationId(id.get(1) + subject)
        .tags(List.of(subject))
        .summary(said.value())
        .requestBody(null);
    operation.setParameters(
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(said.query())
            .map(name -> parameter(name, Parameter.In.QUERY))
            .toList());
    if (!said.example().isEmpty()) {
      operation.setRequestBody(
          OASFactory.createRequestBody()
              .content(said.example().equals(Described.FILE) ? file() : json(said.example())));
    }
  }

  private static Described annotationOf(String resource, String method) {
    try {
      return Stream.of(Class.forName(resource, false, OpenApi.class.getClassLoader()).getMethods())
          .filter(
              each -> each.getName().equals(method) && each.isAnnotationPresent(Described.class))
          .map(each -> each.getAnnotation(Described.class))
          .findFirst()
          .orElseThrow(
              () -> new IllegalStateException(resource + "." + method + " needs @Described"));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void addCommon(String path, Operation operation) {
    operation.setSecurity(
        path.equals(Routes.JWKS)
            ? List.of()
            : List.of(OASFactory.createSecurityRequirement().addScheme("ApiKey")));
    operation.getResponses().removeAPIResponse("400");
    operation
        .getResponses()
        .addAPIResponse(
            "422",
            OASFactory.createAPIResponse()
                .description("Bad input; nothing was changed")
                .content(json(INVALID)))
        .addAPIResponse(
            "default",
            OASFactory.createAPIResponse().description("Any other error").content(json(ERROR)));
  }

  private static Parameter parameter(String name, Parameter.In place) {
    return OASFactory.createParameter()
        .name(name)
        .in(place)
        .required(place == Parameter.In.PATH || name.equals("path"))
        .schema(schema(SchemaType.STRING));
  }

  private static Content file() {
    Schema parts =
        schema(SchemaType.OBJECT).addProperty("file", schema(SchemaType.STRING).format("binary"));
    return OASFactory.createContent()
        .addMediaType("multipart/form-data", OASFactory.createMediaType().schema(parts));
  }

  private static Content json(String example) {
    try {
      return OASFactory.createContent()
          .addMediaType(
              "application/json",
              OASFactory.createMediaType()
                  .schema(schemaOf("", JSON.readTree(example)))
                  .example(JSON.readValue(example, Object.class)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Schema schemaOf(String field, JsonNode example) {
    if (field.equals("proxy_config")) {
      return OASFactory.createSchema().ref("ProxyConfig");
    }
    if (Set.of("labels", "env", "env_vars").contains(field)) {
      return schema(SchemaType.OBJECT).additionalPropertiesSchema(schema(SchemaType.STRING));
    }
    if (example.isObject()) {
      Schema object = schema(SchemaType.OBJECT);
      example.forEachEntry((name, value) -> object.addProperty(name, schemaOf(name, value)));
      return object;
    }
    if (example.isArray()) {
      return schema(SchemaType.ARRAY).items(schemaOf("", example.get(0)));
    }
    return example.isNumber()
        ? schema(SchemaType.INTEGER).format("int64")
        : schema(example.isBoolean() ? SchemaType.BOOLEAN : SchemaType.STRING);
  }

  private static Schema schema(SchemaType type) {
    return OASFactory.createSchema().addType(type);
  }
}
