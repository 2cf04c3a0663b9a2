// The AWS SDK for Java. AwsClientsTest says what each mode does.
import static software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED;

import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.auth.scheme.S3AuthSchemeProvider;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sts.StsClient;

static final String KEY = "/a b+c/ü%2F";

void main(String[] arguments) {
  switch (arguments[0]) {
    case "s3" -> s3();
    case "services" -> services();
    case "chunks" -> chunks();
    default -> throw new IllegalArgumentException(arguments[0]);
  }
}

void s3() {
  var s3 = S3Client.create();
  s3.listBuckets();
  for (String name : List.of("small", "large")) {
    s3.putObject(put -> put.bucket("reports").key(name + KEY), Path.of(name));
  }
  try (var parts = S3AsyncClient.builder().multipartEnabled(true).build()) {
    parts.putObject(put -> put.bucket("reports").key("parts" + KEY), Path.of("parts")).join();
  }
  s3.listObjectsV2(list -> list.bucket("reports")).contents().forEach(each -> IO.println(each.key()));
  for (String name : List.of("small", "large", "parts")) {
    s3.getObject(get -> get.bucket("reports").key(name + KEY), Path.of(name + ".back"));
  }
}

void services() {
  IO.println(StsClient.create().getCallerIdentity().arn());
  var id = Map.of("id", AttributeValue.fromS("1"));
  IO.println(DynamoDbClient.create().getItem(get -> get.tableName("notes").key(id)).item().get("note").s());
  String queue = System.getenv("QUEUE");
  IO.println(SqsClient.create().sendMessage(send -> send.queueUrl(queue).messageBody("hello")).md5OfMessageBody());
}

// No SDK signs chunks over HTTPS unless it is told to.
void chunks() {
  S3AuthSchemeProvider signPayloads =
      call ->
          S3AuthSchemeProvider.defaultProvider().resolveAuthScheme(call).stream()
              .map(option -> option.toBuilder().putSignerProperty(PAYLOAD_SIGNING_ENABLED, true).build())
              .toList();
  var printMode =
      new ExecutionInterceptor() {
        @Override
        public void beforeTransmission(Context.BeforeTransmission call, ExecutionAttributes attributes) {
          IO.println(call.httpRequest().firstMatchingHeader("x-amz-content-sha256").orElseThrow());
        }
      };
  for (var checksums : RequestChecksumCalculation.values()) {
    var s3 =
        S3Client.builder()
            .authSchemeProvider(signPayloads)
            .requestChecksumCalculation(checksums)
            .overrideConfiguration(config -> config.addExecutionInterceptor(printMode))
            .build();
    for (String name : List.of("small", "parts")) {
      s3.putObject(put -> put.bucket("reports").key(checksums + "/" + name + KEY), Path.of(name));
    }
  }
}
