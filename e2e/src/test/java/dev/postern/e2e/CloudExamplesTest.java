package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The examples of cloud rules, and boto3, against servers that judge what arrives. */
class CloudExamplesTest extends CloudEndToEnd {
  private static final String LIST = signed("s3") + "https://s3.amazonaws.com/";
  private static final Servers servers = new Servers(world);

  private static S3Server minio;

  @BeforeAll
  static void startMinio() {
    minio = S3Server.minio(servers);
    minio.ask("s3.put_object(Bucket='reports', Key='a b+c/ü%2F', Body=b'ten bytes!')");
  }

  @AfterAll
  static void stopMinio() {
    servers.kill();
  }

  @BeforeEach
  void storeTheKeys() {
    minio.publish();
    KEY.store();
    api.putSecret("GCP_SERVICE_ACCOUNT_JSON", GoogleKey.FIRST.file().encodePrettily());
  }

  @Test
  void boto3WorksInTheAwsExample() {
    String printed =
        python(
                api.create(Examples.request("aws-sandbox")),
                """
                import boto3
                s3 = boto3.client('s3')
                s3.put_object(Bucket='reports', Key='new/a b+c/ü%2F', Body=b'0123456789')
                print([each['Key'] for each in s3.list_objects_v2(Bucket='reports', Prefix='new/a b+')['Contents']])
                reply = s3.get_object(Bucket='reports', Key='new/a b+c/ü%2F', ChecksumMode='ENABLED')
                print(reply['Body'].read(), reply['ChecksumCRC32'])
                """)
            .output();

    assertThat(printed).isEqualTo("['new/a b+c/ü%2F']\nb'0123456789' poTHxg==");
  }

  @Test
  void googlesPythonLibraryWorksInTheGcpExample() {
    var google = new GoogleStandIn();
    Origin storage = google.api(GoogleStandIn.STORAGE);
    google.api("iamcredentials.googleapis.com");

    String printed =
        python(
                api.create(Examples.request("gcp-sandbox")),
                """
                from google.cloud import storage
                client = storage.Client()
                print([bucket.name for bucket in client.list_buckets()], client._credentials.token)
                """)
            .output();

    assertThat(printed).isEqualTo("['reports'] postern-placeholder");
    assertThat(storage.onlyRequest().uri()).contains("project=" + GoogleKey.PROJECT);
  }

  @Test
  void theJavaScriptSdksRulesWork() {
    new GoogleStandIn().api(GoogleStandIn.STORAGE);

    Clients.javaScript("clouds.js", Map.of("LIST_S3", "curl -fsS " + LIST));
  }

  @Test
  void theServerRefusesAWrongSecret() {
    Api.Reply reply = curl(box(KEY.withWrongSecret().rule()), LIST);

    assertRefused(reply, 403, "SignatureDoesNotMatch");
  }

  @Test
  void presignedUrlsOfBothVersionsWorkUntilTheyExpire() {
    Box box = box(KEY.rule());

    List<String> urls =
        python(
                box,
                """
                import boto3, botocore.config
                for version in None, 's3v4':
                    s3 = boto3.client('s3', config=botocore.config.Config(signature_version=version))
                    for call, key, life in ('get', 'a b+c/ü%2F', 60), ('get', 'a b+c/ü%2F', -5), ('put', f'by {version}', 60):
                        print(s3.generate_presigned_url(call + '_object', {'Bucket': 'reports', 'Key': key}, life))
                """)
            .output()
            .lines()
            .map(url -> "'" + url + "'")
            .toList();

    assertThat(urls.getFirst()).contains("AWSAccessKeyId=");
    assertThat(urls.getLast()).contains("X-Amz-Credential=");
    for (int first : List.of(0, 3)) {
      assertThat(curl(box, urls.get(first)).ok().body()).isEqualTo("ten bytes!");
      assertRefused(curl(box, urls.get(first + 1)), 403, "expired");
      curl(box, "-X PUT -H Content-Type: -d sent " + urls.get(first + 2)).ok();
    }
    assertThat(
            minio.ask(
                "for key in 'by None', 'by s3v4': print(s3.get_object(Bucket='reports', Key=key)['Body'].read())"))
        .isEqualTo("b'sent'\nb'sent'");
  }

  @Test
  void aSessionTokenReplacesTheSandboxsOwn() {
    List<String> session =
        minio
            .ask(
                """
                given = client('sts').assume_role(RoleArn='arn:aws:iam::123456789012:role/r', RoleSessionName='test')['Credentials']
                for name in 'AccessKeyId', 'SecretAccessKey', 'SessionToken': print(given[name])
                """)
            .lines()
            .toList();
    var temporary = new AwsKey(session.get(0), session.get(1));
    String list = "-H 'X-Amz-Security-Token: stray' " + LIST;

    assertThat(curl(box(temporary.rule(session.get(2))), list).ok().body()).contains("reports");
    assertThat(curl(box(KEY.rule()), list).ok().body()).contains("reports");
    assertRefused(curl(box(temporary.rule()), LIST), 403, "InvalidTokenId");
    assertThat(stack.logs()).doesNotContain(session);
  }
}
