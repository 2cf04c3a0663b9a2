package dev.postern.bench;

import dev.postern.e2e.Api;
import dev.postern.e2e.Box;

/** Two boxes that differ only in their rule for S3's host: one sets a header, and one signs. */
record AwsBoxes(Box plain, Box signing) implements AutoCloseable {
  private static final String KEY_ID = "BENCHKEYID0123456789";

  /** How the origins know a request that was signed again. They don't check the signature. */
  static final String SIGNED = "AWS4-HMAC-SHA256 Credential=" + KEY_ID + "/";

  static AwsBoxes create(Api api, String host) {
    return new AwsBoxes(
        api.boxAuthorizedFor(host, Lab.AUTHORIZATION),
        api.box(
            """
            {"rules": [{"name": "aws", "type": "aws", "aws": {
              "access_key_id": {"type": "opaque", "value": "%s"},
              "secret_access_key": {"type": "opaque", "value": "bench/0123456789abcdef0123456789abcdef01"}}}]}
            """
                .formatted(KEY_ID)));
  }

  /** An SDK's headers, for curl or h2load. The proxy has no use for the placeholder's signature. */
  static String headers(String payload) {
    return """
    -H "Authorization: AWS4-HMAC-SHA256 Credential=${AWS_ACCESS_KEY_ID:-NOKEYINTHISBOX000000}/20300101/us-east-1/s3/aws4_request, \
    SignedHeaders=host;x-amz-content-sha256;x-amz-date, Signature=%s" \
    -H 'x-amz-date: 20300101T000000Z' -H 'x-amz-content-sha256: %s'\
    """
        .formatted("0".repeat(64), payload);
  }

  @Override
  public void close() {
    plain.delete();
    signing.delete();
  }
}
