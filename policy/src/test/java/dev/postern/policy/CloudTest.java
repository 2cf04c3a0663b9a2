package dev.postern.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloudTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
              sts.amazonaws.com,                                   sts,
              iam.us-gov.amazonaws.com,                            iam,
              sts-fips.us-gov-west-1.amazonaws.com,                sts,             us-gov-west-1
              bedrock-runtime.eu-west-1.api.aws,                   bedrock-runtime, eu-west-1
              api.ecr.cn-north-1.amazonaws.com.cn,                 ecr,             cn-north-1
              runtime-fips.sagemaker.us-east-1.amazonaws.com,      sagemaker,       us-east-1
              sqs.eusc-de-east-1.amazonaws.eu,                     sqs,             eusc-de-east-1
              kms.us-iso-east-1.c2s.ic.gov,                        kms,             us-iso-east-1
              ingest-cell2.timestream.us-east-1.amazonaws.com,     timestream,      us-east-1
          iam.global.api.aws,                                  iam,
              123456789012.ddb.us-east-1.amazonaws.com,            ddb,             us-east-1
              a.b.s3.amazonaws.com,                                s3,
              x.elb.us-east-1.s3.dualstack.eu-west-2.amazonaws.com, s3,             eu-west-2
              bucket.s3-us-west-2.amazonaws.com,                   s3-us-west-2,    us-west-2
              b--x-s3.s3express-use1-az4.us-east-1.amazonaws.com,  s3express-use1-az4, us-east-1
          """)
  void serviceEndpointsAreAwsOwn(String host, String service, String region) {
    assertThat(AwsEndpoint.of(Host.parse(host)))
        .contains(new AwsEndpoint(service, Optional.ofNullable(region)));
  }

  @Property(seed = "1")
  void noNameThatACustomerChoosesMakesItsHostAwsOwn(
      @ForAll("labels") String chosen, @ForAll("customers") String shape) {
    assertThat(Cloud.AWS.contains(Host.parse(shape.replace("*", chosen)))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "storage.googleapis.com, true", "us-central1-aiplatform.googleapis.com, true",
        "tests.googleapis.com, true",
    "oauth2.googleapis.com, false", "sts.mtls.googleapis.com, false",
        "sts.europe-west1.rep.googleapis.com, false",
    "googleapis.com, false", "x.run.app, false", "googleapis.com.evil.test, false"
  })
  void googlesHosts(String host, boolean covered) {
    assertThat(Cloud.GOOGLE.contains(Host.parse(host))).isEqualTo(covered);
  }

  @Test
  void aCloudRuleWorksBesideAHeaderRuleKeepsCallbacksOffAndTakesOnlyHttps() {
    var policy =
        new Policy<>(
            Access.DEFAULT,
            Destinations.NONE,
            List.of(
                Policies.rule("header", "sqs.us-east-1.amazonaws.com"),
                Rule.forCloud("aws", Cloud.AWS, List.of(HostPattern.parse("gateway.test")), "aws")),
            List.of(Policies.rule("callback", "*.amazonaws.com")));

    assertThat(Policies.get(policy, "https://sqs.us-east-1.amazonaws.com/"))
        .startsWith("header and aws");
    assertThat(Policies.get(policy, "https://s3.amazonaws.com/")).startsWith("nothing and aws");
    assertThat(Policies.get(policy, "https://gateway.test/")).startsWith("nothing and aws");
    assertThat(Policies.get(policy, "https://x.execute-api.us-east-1.amazonaws.com/"))
        .startsWith("callback to");
    assertThat(Policies.get(policy, "http://s3.amazonaws.com/")).isEqualTo("CLEARTEXT_CREDENTIAL");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          sts,          /,                             GetCallerIdentity,
          sts,          /,                             AssumeRole,
          sts,          /,                             GetCallerIdentity GetSessionToken,  sts:GetSessionToken
          sts,          /GetSessionToken,              GetCallerIdentity,                  sts:(unnamed)
          iam,          /,                             ListUsers,
          iam,          /,                             createaccesskey,                    iam:CreateAccessKey
          ecr,          /,                             Registry_V20150921.GetAuthorizationToken, ecr:GetAuthorizationToken
          gamelift,     /service/G/operation/CreateBuild, x,                               gamelift:CreateBuild
          codeartifact, //v1/./authorization-token,    x,                                  codeartifact:GetAuthorizationToken
          """)
  void awsCallsThatGiveCredentialsMustBeNamed(
      String service, String path, String names, String refused) {
    var refusal =
        new AwsActions(List.of("sts:assumerole"))
            .check(service, new AwsActions.Call(List.of(names.split(" ")), path, Set.of()));

    assertThat(refusal.map(why -> why.message().split("\"", -1)[1]))
        .isEqualTo(Optional.ofNullable(refused));
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          /v1/projects/-/serviceAccounts/a@b:generateAccessToken,        false, generateAccessToken
          /v1/projects/-/serviceAccounts/a%40b%3Asign%4Awt,              false, signJwt
          /google.iam.credentials.v1.IAMCredentials/GenerateIdToken,     false, generateIdToken
          /v1/projects/-/serviceAccounts/a@b:signBlob,                   false,
          /v1/projects/p/serviceAccounts/a@b/keys,                       false, createServiceAccountKey
          /v1/projects/p/serviceAccounts/a@b/keys,                       true,
          /v1/projects/-/serviceAccounts/a@b/allowedLocations,           true,
          /storage/v1/projects/p/hmacKeys,                               false, createHmacKey
          /storage/v1/b/x/../../projects/p/hmacKeys,                     false, dot segment
          /storage/v1/b/x/o/notes%3AsignJwt,                             true,
          /v2/projects/p/locations/global/keys/k/keyString,              true,  getKeyString
          """)
  void googlesCallsThatGiveCredentialsMustBeNamed(String path, boolean onlyReads, String refused) {
    var refusal =
        new GoogleActions(List.of(GoogleActions.parse(" SIGNBLOB "))).check(path, onlyReads);

    assertThat(refusal.isPresent()).isEqualTo(refused != null);
    refusal.ifPresent(why -> assertThat(why.message()).contains(refused));
  }

  @Provide
  Arbitrary<String> labels() {
    return Arbitraries.of(
        "s3", "sts", "api", "a.s3", "us-east-1", "s3.us-east-1", "s3-fips", "dualstack", "x");
  }

  @Provide
  Arbitrary<String> customers() {
    return Arbitraries.of(
        "*.us-east-1.elb.amazonaws.com",
        "*.elb.us-east-1.amazonaws.com",
        "*.execute-api.us-east-1.amazonaws.com",
        "*.compute-1.amazonaws.com",
        "*.us-west-2.compute.amazonaws.com",
        "*.us-east-1.rds.amazonaws.com",
        "*.us-east-1.airflow.amazonaws.com",
        "*.s3-website-us-east-1.amazonaws.com",
        "*.s3-website.eu-west-2.amazonaws.com",
        "*.s3-object-lambda.us-east-1.amazonaws.com",
        "*.lambda-url.us-east-1.on.aws",
        "*.us-east-1.es.amazonaws.com",
        "*.us-east-1.vpce.amazonaws.com",
        "*.cloud9.us-east-1.amazonaws.com",
        "*.amazonaws.com.evil.test",
        "ec2-1-2-3-4.us-east-1.amazonaws.com");
  }
}
