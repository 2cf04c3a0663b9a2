package dev.postern.node.proxy.aws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Refused;
import dev.postern.policy.Secret;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

class SigV4Test {
  /** AWS's own cases, from awslabs/aws-c-auth, for whoever has a copy beside the checkout. */
  private static final Path SUITE =
      Path.of(System.getProperty("postern.checkout"), "../shared/data/sigv4/v4");

  private static final String SECRET = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
  private static final Instant NOW = Instant.parse("2013-05-24T00:00:00Z");

  private final SigV4 signer = new SigV4("AKID", Secret.of(SECRET));
  private final Budget.Share budget = Budget.ofBodies(1L << 30).new Share();

  @Test
  void theHeaderCasesOfAwsOwnSuitePass() throws IOException {
    assumeTrue(Files.isDirectory(SUITE), "AWS's suite is not at " + SUITE);
    try (var cases = Files.list(SUITE)) {
      assertThat(cases).hasSize(38).allSatisfy(SigV4Test::assertSignedAsExpected);
    }
  }

  private static void assertSignedAsExpected(Path dir) throws IOException {
    JsonNode context = new ObjectMapper().readTree(dir.resolve("context.json").toFile());
    String[] parts = Files.readString(dir.resolve("request.txt"), ISO_8859_1).split("\n\n", 2);
    List<String> lines = parts[0].replaceAll("\n[ \t]+", " ").lines().toList();
    String[] first = lines.getFirst().replace(" HTTP/1.1", "").split(" ", 2);
    var head =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1,
            HttpMethod.valueOf(first[0]),
            "/",
            DefaultHttpHeadersFactory.headersFactory().withValidation(false).newHeaders(),
            false);
    lines.stream()
        .skip(1)
        .map(line -> line.split(":", 2))
        .forEach(field -> head.headers().add(field[0], field[1]));
    JsonNode key = context.path("credentials");
    var signer =
        new SigV4(
            key.path("access_key_id").asText(), Secret.of(key.path("secret_access_key").asText()));
    String hash = signer.hash(ISO_8859_1.encode(parts.length == 1 ? "" : parts[1]));
    if (context.path("sign_body").asBoolean()) {
      head.headers().set(Signing.CONTENT_HASH, hash);
    }
    if (key.has("token") && !context.path("omit_session_token").asBoolean()) {
      head.headers().set("x-amz-security-token", key.path("token").asText());
    }
    var scope =
        new Scope(
            context.path("region").asText(),
            context.path("service").asText(),
            !context.path("normalize").asBoolean());

    signer.sign(
        withTarget(head, first[1]),
        scope,
        _ -> true,
        hash,
        Instant.parse(context.path("timestamp").asText()));

    assertThat(head.headers().get("authorization"))
        .as("%s", dir.getFileName())
        .endsWith(Files.readString(dir.resolve("header-signature.txt")).strip());
  }

  private static HttpRequest withTarget(HttpRequest head, String target) {
    return new DefaultHttpRequest(
        HttpVersion.HTTP_1_1, head.method(), target, head.headers(), false);
  }

  @Property(seed = "1", tries = 500)
  void theSdksSignerAgrees(
      @ForAll("paths") String path,
      @ForAll("queries") String query,
      @ForAll("values") List<String> values,
      @ForAll boolean s3) {
    var scope = new Scope("eu-west-1", s3 ? "s3" : "bedrock");
    var theirs =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(URI.create("https://host.test" + path + query))
            .putHeader("X-Amz-Meta", values)
            .build();
    String expected =
        AwsV4HttpSigner.create()
            .sign(request ->
                request
                    .identity(AwsCredentialsIdentity.create("AKID", SECRET))
                    .request(theirs)
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, scope.service())
                    .putProperty(AwsV4HttpSigner.REGION_NAME, scope.region())
                    .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, !s3)
                    .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, !s3)
                    .putProperty(HttpSigner.SIGNING_CLOCK, Clock.fixed(NOW, ZoneOffset.UTC)))
            .request()
            .firstMatchingHeader("Authorization")
            .orElseThrow();
    var ours = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, path + query);
    ours.headers()
        .set("Host", "host.test")
        .set("X-Amz-Meta", values)
        .set(Signing.CONTENT_HASH, SigV4.EMPTY_HASH);

    signer.sign(ours, scope, _ -> false, SigV4.EMPTY_HASH, NOW);

    assertThat(ours.headers().get("authorization")).isEqualTo(expected);
  }

  @Property(seed = "1", tries = 15)
  void awsOwnExampleOfSignedChunksComesOutHoweverItIsCut(
      @ForAll @IntRange(min = 70, max = 70_000) int cut) {
    var head =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.PUT, "/examplebucket/chunkObject.txt");
    head.headers()
        .set("Host", "s3.amazonaws.com")
        .set("x-amz-storage-class", "REDUCED_REDUNDANCY")
        .set(Signing.CONTENT_HASH, Signing.SIGNED_CHUNKS)
        .set("Content-Encoding", "aws-chunked")
        .set("x-amz-decoded-content-length", 66_560)
        .set("Content-Length", 66_824);
    var chunks =
        new Chunks(
            signer.sign(head, new Scope("us-east-1", "s3"), _ -> true, Signing.SIGNED_CHUNKS, NOW),
            budget);
    String sent =
        Stream.of(65_536, 1_024, 0)
            .map(size ->
                "%x;chunk-signature=%s\r\n%s\r\n".formatted(size, "0".repeat(64), "a".repeat(size)))
            .collect(Collectors.joining());

    var signed = new StringBuilder();
    for (int at = 0; at < sent.length(); at += cut) {
      ByteBuf whole =
          chunks.pass(
              Unpooled.copiedBuffer(
                  sent.substring(at, Math.min(sent.length(), at + cut)), US_ASCII),
              at + cut >= sent.length());
      signed.append(whole.toString(US_ASCII));
      whole.release();
    }
    chunks.close();

    assertThat(signed.toString())
        .hasSameSizeAs(sent)
        .containsSubsequence(
            "=ad80c730", "288648\r\n", "=0055627c", "ef5497\r\n", "=b6c6ea8a", "449df9\r\n");
    assertThat(budget.held()).isZero();
  }

  @Property(seed = "1")
  void aBrokenBodyOfChunksIsRefusedOrKeepsItsLength(@ForAll("framings") String sent) {
    var head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.PUT, "/");
    var chunks = new Chunks(signer.sign(head, new Scope("r", "s3"), _ -> true, "", NOW), budget);
    try {
      ByteBuf whole = chunks.pass(Unpooled.copiedBuffer(sent, US_ASCII), true);
      assertThat(whole.toString(US_ASCII)).hasSameSizeAs(sent).contains("0;chunk-signature=");
      whole.release();
    } catch (Refused e) {
      assertThat(e.refusal().reason().status()).isIn(400, 413);
    } finally {
      chunks.close();
    }
  }

  @Provide
  Arbitrary<String> paths() {
    return Arbitraries.of(
            "/a", "/m-v1%3A0", "/arn%2Fb", "/a%20b%2Bc", "/%C3%BC%252F", "/", "/~_-.x")
        .list()
        .ofMinSize(1)
        .ofMaxSize(4)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<String> queries() {
    return Arbitraries.of("acl", "a=1", "a=%20", "a-b=2", "B=%2B%2F", "%C3%BC=")
        .list()
        .ofMaxSize(4)
        .map(parts -> parts.isEmpty() ? "" : "?" + String.join("&", parts));
  }

  @Provide
  Arbitrary<List<String>> values() {
    return Arbitraries.of("a", "b   c", "\"d  e\"").list().ofMinSize(1).ofMaxSize(2);
  }

  @Provide
  Arbitrary<String> framings() {
    String signature = ";chunk-signature=" + "f".repeat(64) + "\r\n";
    return Arbitraries.of(
            "2" + signature,
            "0" + signature,
            "ffffffff" + signature,
            "ab\r\n",
            "\r\n",
            "x",
            "x-amz-trailer-signature:" + "f".repeat(64) + "\r\n")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }
}
