package dev.postern.policy;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A host whose server is AWS's own. Customers run many hosts under the same domains, such as
 * instances, load balancers and API gateways, so only known shapes count.
 *
 * @param service the label that names it, without {@code -fips}; not always its signing name
 */
public record AwsEndpoint(String service, Optional<String> region) {
  private static final String REGION = "[a-z]{2,4}(?:-[a-z]+){1,2}-\\d{1,2}";
  private static final String DOMAINS =
      "amazonaws.com amazonaws.com.cn amazonaws.eu api.aws api.amazonwebservices.com.cn api.amazonwebservices.eu"
          + " c2s.ic.gov sc2s.sgov.gov cloud.adc-e.uk csp.hci.ic.gov"
          + " api.aws.ic.gov api.aws.scloud api.cloud-aws.adc-e.uk api.aws.hci.ic.gov";

  /** Read from the right, since a bucket's name can look like anything. */
  private static final Pattern HOST =
      Pattern.compile(
          "(?:(?<prefix>.+?)\\.)??(?<service>[^.]+?)(?:-fips)?(?:\\.dualstack)?(?:\\.(?<region>%s)|\\.global|\\.us-gov)?\\.(?:%s)"
              .formatted(REGION, DOMAINS.replace(".", "\\.").replace(' ', '|')));

  private static final Pattern CUSTOMERS =
      Pattern.compile(
          "s3-website.*|s3-object-lambda|ec2-\\d.*|compute(-1)?|elb|execute-api|" + REGION);

  /** Services that put a bucket, an account or a resource before their name. */
  private static final Pattern ANY_PREFIX =
      Pattern.compile(
          "s3(-(accelerate|accesspoint|control|external-1|global|outposts|(fips-)?(?<region>%s)))?|s3express-.+"
                  .formatted(REGION)
              + "|(search-)?ddb|(data|control)-kinesis|cloudfront-kvs|email|events|eventsv2|iot|mediaconvert|mediastore");

  /** What services with several endpoints put before their name. */
  private static final Set<String> PREFIXES =
      Set.of(
          """
          a2i-runtime admin api api-fulfill catalog cn controlplane cp cp.geofencing cp.maps cp.metadata cp.places cp.routes
          cp.tracking data dataplane datatransformation dp edge entitlement env featurestore-runtime geofencing global ingest
          job-runtime management maps metadata metering metrics models monitor ops participant places portal query routes runtime
          scheduling sms-voice streaming streams tracking\
          """
              .split("\\s"));

  /** Those services. Under any other name, a first label may be a customer's choice. */
  private static final Set<String> PREFIXED =
      Set.of(
          """
          aidevops airflow connect dataexchange deadline detective dynamodb ecr ecr-public geo health health-agent healthlake
          iot-tunneling iotdeviceadvisor iotmanagedintegrations iotsitewise iottwinmaker iotwireless lex marketplace mediatailor
          payment-cryptography pinpoint pricing qapps rum sagemaker sso sustainability thinclient timestream transcribe wickr\
          """
              .split("\\s"));

  public static Optional<AwsEndpoint> of(Host host) {
    Matcher parts = HOST.matcher(host.toString());
    if (!(host instanceof HostName) || !parts.matches()) {
      return Optional.empty();
    }
    String service = parts.group("service");
    String prefix = parts.group("prefix");
    Matcher anyPrefix = ANY_PREFIX.matcher(service);
    boolean takesAny = anyPrefix.matches();
    boolean known =
        prefix == null
            ? !CUSTOMERS.matcher(service).matches()
            : takesAny
                || (PREFIXED.contains(service)
                    && PREFIXES.contains(prefix.replaceAll("-fips|fips\\.|-cell\\d+", "")));
    Optional<String> region =
        Optional.ofNullable(parts.group("region"))
            .or(() -> Optional.ofNullable(takesAny ? anyPrefix.group("region") : null));
    return known ? Optional.of(new AwsEndpoint(service, region)) : Optional.empty();
  }
}
