package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * AWS's own clients, in a box with no set-up, against servers that check signatures. Each has a
 * program in {@code src/test/clouds}, with two modes:
 *
 * <ul>
 *   <li>{@code s3} lists the buckets, uploads the files "small" and "large" whole and "parts" in
 *       parts, prints the bucket's keys, and downloads each file to NAME.back.
 *   <li>{@code services} prints the caller's ARN, a note from a table, and the MD5 of a message.
 * </ul>
 */
@Tag("full")
class AwsClientsTest extends CloudEndToEnd {
  private static final String NAME = "/a b+c/ü%2F";
  private static final String FILES =
      "printf 0123456789 >small; head -c 100M /dev/urandom >large; head -c 17000000 large >parts";
  private static final int MOTO_PORT = 7_320;
  private static final Servers servers = new Servers(world);

  private static Map<String, S3Server> stores;
  private static AwsKey motoKey;

  @BeforeAll
  static void startTheServers() {
    stores = Map.of("MinIO", S3Server.minio(servers), "SeaweedFS", S3Server.seaweedFs(servers));
    servers.onLoopback(
        MOTO_PORT,
        FULL_TOOLS + "/bin/moto_server -H $ADDRESS -p $PORT",
        Map.of("INITIAL_NO_AUTH_ACTION_COUNT", "3", "AWS_EC2_METADATA_DISABLED", "true"));
    String[] made =
        KEY.boto3(
                MOTO_PORT,
                """
                iam = client('iam')
                iam.create_user(UserName='agent')
                iam.put_user_policy(UserName='agent', PolicyName='all', PolicyDocument='{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}')
                key = iam.create_access_key(UserName='agent')['AccessKey']
                print(key['AccessKeyId'], key['SecretAccessKey'])
                """)
            .split(" ", 2);
    motoKey = new AwsKey(made[0], made[1]);
    motoKey.boto3(
        MOTO_PORT,
        """
        client('sqs').create_queue(QueueName='jobs')
        tables = client('dynamodb')
        tables.create_table(TableName='notes', BillingMode='PAY_PER_REQUEST',
            KeySchema=[{'AttributeName': 'id', 'KeyType': 'HASH'}], AttributeDefinitions=[{'AttributeName': 'id', 'AttributeType': 'S'}])
        tables.put_item(TableName='notes', Item={'id': {'S': '1'}, 'note': {'S': 'from the table'}})
        """);
  }

  @AfterAll
  static void stopTheServers() {
    servers.kill();
  }

  static Stream<CloudClients> clients() {
    return Stream.of(
        CloudClients.AWS_CLI,
        CloudClients.BOTO3,
        CloudClients.AWS_JAVASCRIPT,
        CloudClients.AWS_JAVA);
  }

  static Stream<Arguments> clientsAndStores() {
    return clients()
        .flatMap(
            client -> Stream.of("MinIO", "SeaweedFS").map(store -> Arguments.of(client, store)));
  }

  @ParameterizedTest
  @MethodSource("clientsAndStores")
  void aClientListsUploadsAndDownloadsWithTheRightSecretAlone(CloudClients client, String store) {
    stores.get(store).publish();
    Box box = box(KEY.rule());
    box.run(FILES).output();

    String listed = client.run(box, "s3").output();

    Map<String, Stored> stored = empty(store);
    assertThat(listed.lines()).containsExactly("large" + NAME, "parts" + NAME, "small" + NAME);
    for (String file : List.of("small", "large", "parts")) {
      box.run("cmp %1$s %1$s.back".formatted(file)).output();
      Stored object = stored.get(file + NAME);
      assertThat(object.sha256).isEqualTo(sha256(box, file));
      assertThat(object.inParts).as(file).isEqualTo(file.equals("parts"));
      // SeaweedFS gives no checksum back.
      assertThat(object.hasChecksum || !store.equals("MinIO")).as(file).isTrue();
    }
    assertSignatureRefused(client.run(box(KEY.withWrongSecret().rule()), "s3"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"MinIO", "SeaweedFS"})
  void chunkSignedUploadsAreStoredWithNoFraming(String store) {
    stores.get(store).publish();
    Box box = box(KEY.rule());
    box.run(FILES).output();

    String modes = CloudClients.AWS_JAVA.run(box, "chunks").output();

    Map<String, Stored> stored = empty(store);
    assertThat(modes.lines())
        .hasSize(4)
        .containsOnly(
            "STREAMING-AWS4-HMAC-SHA256-PAYLOAD", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER");
    assertThat(stored)
        .hasSize(4)
        .allSatisfy((key, object) ->
            assertThat(object.sha256).isEqualTo(sha256(box, key.split("/", 3)[1])));
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aClientCallsStsDynamoDbAndSqsWithTheRightSecretAlone(CloudClients client) {
    Stream.of("sts", "sts.us-east-1", "dynamodb.us-east-1", "sqs.us-east-1")
        .forEach(name -> internet.front(name + ".amazonaws.com", MOTO_PORT));
    var queue = JsonObject.of("QUEUE", "https://sqs.us-east-1.amazonaws.com/123456789012/jobs");

    String printed = client.run(box(motoKey.rule().put("env_vars", queue)), "services").output();

    assertThat(printed.lines())
        .containsExactly(
            "arn:aws:iam::123456789012:user/agent",
            "from the table",
            "5d41402abc4b2a76b9719d911017c592");
    assertSignatureRefused(client.run(box(motoKey.withWrongSecret().rule()), "services"));
  }

  @Test
  void theJavaScriptSdkCallsBedrockOverHttp2() {
    String host = "bedrock-runtime.us-east-1.amazonaws.com";
    Origin origin = internet.https(host);

    assertThat(CloudClients.AWS_JAVASCRIPT.run(box(KEY.rule()), "bedrock").output())
        .isEqualTo("ok");

    assertThat(origin.onlyRequest().uri()).isEqualTo("/model/m-v1%3A0/invoke");
    assertThat(KEY.verify(host, origin.onlyRequest())).isEqualTo("us-east-1/bedrock");
  }

  private record Stored(String sha256, boolean inParts, boolean hasChecksum) {}

  /** What the bucket held, as read with the real key and no proxy. */
  private static Map<String, Stored> empty(String store) {
    String lines =
        stores
            .get(store)
            .ask(
                """
                import hashlib
                for each in s3.list_objects_v2(Bucket='reports').get('Contents', []):
                    where = dict(Bucket='reports', Key=each['Key'])
                    head = s3.head_object(**where, ChecksumMode='ENABLED')
                    print(hashlib.sha256(s3.get_object(**where)['Body'].read()).hexdigest(), '-' in head['ETag'],
                          any(name.startswith('ChecksumCRC') for name in head), each['Key'])
                    s3.delete_object(**where)
                """);
    return lines
        .lines()
        .map(line -> line.split(" ", 4))
        .collect(
            Collectors.toMap(
                words -> words[3],
                words ->
                    new Stored(
                        words[0], Boolean.parseBoolean(words[1]), Boolean.parseBoolean(words[2]))));
  }

  private static String sha256(Box box, String file) {
    return box.run("sha256sum " + file).output().substring(0, 64);
  }

  /** The Java SDK can't read the message in moto's errors. The request id shows who refused. */
  private static void assertSignatureRefused(Result result) {
    assertThat(result.exitCode()).isNotZero();
    assertThat(result.stderr())
        .containsPattern(
            "signature we calculated does not match|Sts, Status Code: 403, Request ID: \\w{20}");
  }
}
