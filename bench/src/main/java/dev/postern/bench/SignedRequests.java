package dev.postern.bench;

import java.util.LinkedHashMap;
import java.util.Map;

/** What signing costs a small request, beside setting a header. */
final class SignedRequests implements Workload {
  private static final String HOST = "small.s3.us-east-1.amazonaws.com";
  private static final String LOAD =
      "--h1 --clients=32 %s https://%s/reports/2030/summary.json"
          .formatted(AwsBoxes.headers("UNSIGNED-PAYLOAD"), HOST);

  @Override
  public void run(Lab lab, Map<String, Proxy> proxies, Plan.Effort effort) {
    Nginx.start(
        lab.world(),
        HOST,
        "s3.conf",
        Map.of("body", "x".repeat(Lab.BODY_BYTES), "signed", AwsBoxes.SIGNED));
    try (var boxes = AwsBoxes.create(lab.world().stack().api(), HOST)) {
      var rules = new LinkedHashMap<String, Proxy>();
      rules.put("signed", new PosternProxy(lab, boxes.signing()));
      rules.put("header", new PosternProxy(lab, boxes.plain()));
      new Throughput("Small S3 requests", LOAD, "signed", "").run(lab, rules, effort);
    }
  }
}
