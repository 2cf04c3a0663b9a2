package dev.postern.policy;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Google's calls that hand out credentials, which a rule must name to allow. See {@link
 * AwsActions}.
 */
public final class GoogleActions {
  private static final String END = "(?![\\w.%-])";

  /** Each matches a decoded path in lower case, in REST or in gRPC. */
  private static final Map<String, Pattern> ANY_METHOD = new TreeMap<>();

  /** These paths only list, for GET. */
  private static final Map<String, Pattern> WRITES =
      Map.of(
          "createServiceAccountKey", Pattern.compile("/serviceaccounts/[^/]+/keys/*(?![\\w/.:%-])"),
          "createHmacKey", Pattern.compile("/projects/[^/]+/hmackeys/*(?![\\w/.%-])"),
          "createKey", Pattern.compile("/locations/global/keys/*(?![\\w/.:%-])"));

  static {
    for (String verb :
        """
        generateAccessToken generateIdToken signBlob signJwt createServiceAccountKey createHmacKey importSshPublicKey
        accessReadToken accessReadWriteToken fetchReadToken fetchReadWriteToken\
        """
            .split("\\s", -1)) {
      String rpc = Ascii.toLowerCase(verb).replaceFirst("^access", "fetch");
      ANY_METHOD.put(
          verb,
          Pattern.compile(
              "(:%s|/google\\.[\\w.]+/+%s)".formatted(Ascii.toLowerCase(verb), rpc) + END));
    }
    ANY_METHOD.put(
        "uploadServiceAccountKey",
        Pattern.compile("(/keys:upload|/uploadserviceaccountkey)" + END));
    ANY_METHOD.put("createKey", Pattern.compile("\\.apikeys/+createkey" + END));
    ANY_METHOD.put("getKeyString", Pattern.compile("(/keys/[^/]+/keystring|/getkeystring)" + END));
  }

  /** In Cloud Storage, a path can be an object's name, and that can be anything. */
  private static final Pattern OBJECT =
      Pattern.compile("(/upload|/download)?/storage/v1/b/.*", Pattern.DOTALL);

  private static final Pattern BATCH = Pattern.compile("/++\\$?batch([/;]|$)");
  private static final Pattern CREATE_ACCESS_KEY =
      Pattern.compile("(?i)action=[ +]?createaccesskey");

  private final Set<String> allowed;

  public GoogleActions(List<String> allowed) {
    this.allowed = Set.copyOf(allowed);
  }

  /** An entry of {@code allow_credential_actions}. */
  public static String parse(String text) {
    return ANY_METHOD.keySet().stream()
        .filter(Typed.strip(text)::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () -> new InvalidInput("must be one of: " + String.join(", ", ANY_METHOD.keySet())));
  }

  /** Whether the body holds requests, each of which must be checked too. */
  public static boolean isBatch(String path) {
    String text = Ascii.toLowerCase(Paths.decodeFully(path));
    return BATCH.matcher(text).lookingAt()
        || ((text.contains("/./") || text.contains("/../")) && text.contains("batch"));
  }

  /** Judges a query or a form. Cloud Storage's XML API takes the actions of AWS's IAM there. */
  public Optional<Refusal> checkParameters(String form) {
    return Optional.of("createHmacKey")
        .filter(action ->
            !allowed.contains(action) && CREATE_ACCESS_KEY.matcher(Paths.decodeFully(form)).find())
        .map(AwsActions::refusal);
  }

  /**
   * Judges one request.
   *
   * @param path as sent, or a line of a batch
   * @param onlyReads whether it is a GET, with nothing to override that
   */
  public Optional<Refusal> check(String path, boolean onlyReads) {
    if (OBJECT.matcher(path).matches() && Paths.isPlain(path)) {
      return Optional.empty();
    }
    String decoded =
        CharMatcher.is('/').collapseFrom(Ascii.toLowerCase(Paths.decodeFully(path)), '/');
    boolean climbs =
        (decoded.contains("/./") || decoded.contains("/..") || decoded.endsWith("/."))
            && decoded.contains("keys");
    return Stream.concat(
            ANY_METHOD.entrySet().stream(), onlyReads ? Stream.empty() : WRITES.entrySet().stream())
        .filter(action ->
            !allowed.contains(action.getKey())
                && (climbs || action.getValue().matcher(decoded).find()))
        .findFirst()
        .map(action ->
            climbs
                ? new Refusal(Reason.BAD_REQUEST, "the path has a dot segment")
                : AwsActions.refusal(action.getKey()));
  }
}
