package dev.postern.node.proxy.aws;

import java.util.Set;

/**
 * Which service a signature is for, and where.
 *
 * @param isS3 whether it follows S3's rules for paths and payloads
 */
record Scope(String region, String service, boolean isS3) {
  private static final Set<String> S3 =
      Set.of("s3", "s3express", "s3-outposts", "s3-object-lambda");

  Scope(String region, String service) {
    this(region, service, S3.contains(service));
  }
}
