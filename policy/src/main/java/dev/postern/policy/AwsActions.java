package dev.postern.policy;

import static dev.postern.policy.InvalidInput.quote;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableMap;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The AWS calls that hand out credentials, which a rule must name to allow. It is a second line:
 * any secret store or service that runs code can hand them out too, and only IAM knows them all.
 */
public final class AwsActions {
  private static final Pattern NAME = Pattern.compile("[a-z0-9-]{1,64}:[A-Za-z0-9]{1,128}");

  /**
   * By signing name. An action of a REST service has a part of its path or query after {@code =}.
   */
  private static final Map<String, List<String>> GUARDED =
      """
      codeartifact GetAuthorizationToken=/authorization-token
      codepipeline GetJobDetails GetThirdPartyJobDetails PollForJobs
      cognito-identity GetCredentialsForIdentity GetOpenIdTokenForDeveloperIdentity
      cognito-idp AdminInitiateAuth AdminRespondToAuthChallenge
      datazone GetEnvironmentCredentials=/credentials
      deadline AssumeFleetRole=/fleet-roles AssumeQueueRole=/queue-roles AssumeRoleForRead=/read-roles AssumeQueueRoleForUser=/user-roles
      ecr GetAuthorizationToken
      ecr-public GetAuthorizationToken
      eks-auth AssumeRoleForPodIdentity=/assume-role-for-pod-identity
      gamelift CreateBuild GetComputeAccess GetComputeAuthToken GetInstanceAccess RequestUploadCredentials
      iam CreateAccessKey CreateLoginProfile UpdateLoginProfile CreateServiceSpecificCredential ResetServiceSpecificCredential
      iot CreateKeysAndCertificate=/keys-and-certificate CreateProvisioningClaim=/provisioning-claim
      lakeformation AssumeDecoratedRoleWithSAML GetTemporaryDataLocationCredentials GetTemporaryGluePartitionCredentials GetTemporaryGlueTableCredentials
      lightsail CreateBucketAccessKey CreateContainerServiceRegistryLogin GetInstanceAccessDetails
      redshift GetClusterCredentials GetClusterCredentialsWithIAM
      redshift-serverless GetCredentials
      s3-control GetDataAccess=/accessgrantsinstance/dataaccess
      s3express CreateSession=&session=
      ssm CreateActivation GetAccessToken
      sso-oauth CreateTokenWithIAM=/token
      sts
      """
          .lines()
          .map(line -> List.of(line.split(" ")))
          .collect(toUnmodifiableMap(List::getFirst, words -> words.subList(1, words.size())));

  private final Set<String> allowed;

  /**
   * What a request says it is. Every reading of it must be allowed, whichever AWS takes.
   *
   * @param names from {@code Action} parameters and {@code X-Amz-Target}
   * @param path decoded
   * @param parameters the names in its query, decoded
   */
  public record Call(List<String> names, String path, Set<String> parameters) {}

  public AwsActions(List<String> allowed) {
    this.allowed = allowed.stream().map(Ascii::toLowerCase).collect(toUnmodifiableSet());
  }

  /** An entry of {@code allow_credential_actions}. */
  public static String parse(String text) {
    String[] parts = Typed.strip(text).split(":", 2);
    String name = Ascii.toLowerCase(parts[0]) + (parts.length == 2 ? ":" + parts[1] : "");
    if (!NAME.matcher(name).matches()) {
      throw new InvalidInput(
          "write one action as service:Action, such as ecr:GetAuthorizationToken");
    }
    return name;
  }

  /** The guarded service that a signing name or a host's label stands for. */
  public static Optional<String> guarded(String service) {
    String name = service.startsWith("s3express") ? "s3express" : Ascii.toLowerCase(service);
    return Optional.of(name).filter(GUARDED::containsKey);
  }

  /** Whether its actions can be named in a form, so that the body must be read first. */
  public static boolean readsBody(String guarded) {
    return !guarded.startsWith("s3");
  }

  public Optional<Refusal> check(String guarded, Call call) {
    String prefix = guarded.equals("s3-control") ? "s3:" : guarded + ":";
    return (guarded.equals("sts") ? ofSts(call) : listed(guarded, call))
        .map(prefix::concat)
        .filter(action -> !allowed.contains(Ascii.toLowerCase(action)))
        .findFirst()
        .map(AwsActions::refusal);
  }

  /** Nearly all of STS gives credentials, so it is what doesn't that is listed. */
  private static Stream<String> ofSts(Call call) {
    return call.names().isEmpty() || !call.path().equals("/")
        ? Stream.of("(unnamed)")
        : call.names().stream().filter(name -> !name.equals("GetCallerIdentity"));
  }

  private static Stream<String> listed(String guarded, Call call) {
    String where =
        Ascii.toLowerCase(
            call.path().replaceAll("/[/.]*/", "/")
                + call.parameters().stream().map(name -> "&" + name + "=").collect(joining()));
    List<String> words =
        Stream.concat(call.names().stream(), Stream.of(call.path()))
            .flatMap(Pattern.compile("\\W+")::splitAsStream)
            .map(Ascii::toLowerCase)
            .toList();
    return GUARDED.getOrDefault(guarded, List.of()).stream()
        .map(action -> action.split("=", 2))
        .filter(action ->
            action.length == 1
                ? words.contains(Ascii.toLowerCase(action[0]))
                : where.contains(action[1]))
        .map(action -> action[0]);
  }

  static Refusal refusal(String action) {
    return new Refusal(
        Reason.CREDENTIAL_ACTION,
        "this call could hand real credentials to the sandbox; %s in the rule's allow_credential_actions would allow it"
            .formatted(quote(action)));
  }
}
