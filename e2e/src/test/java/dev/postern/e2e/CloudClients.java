package dev.postern.e2e;

import java.nio.file.Path;
import java.time.Duration;

/** The clouds' own clients, as commands for a box. */
enum CloudClients {
  AWS_CLI("bash aws.sh"),
  BOTO3(CloudEndToEnd.PYTHON + " aws.py"),
  AWS_JAVASCRIPT("node aws.js"),
  AWS_JAVA("$JAVA Aws.java"),
  GCLOUD("gcloud storage ls"),
  GOOGLE_NODE(
      "node -e 'new (require(\"@google-cloud/storage\").Storage)().getBuckets().then(([all]) => console.log(all[0].name))'"),
  GOOGLE_JAVA("$JAVA Google.java");

  private static final Path SHARED = EndToEnd.world.shared().resolve("clouds");

  static {
    Host.run("cp", "-rT", CloudEndToEnd.SOURCES.toString(), SHARED.toString()).output();
  }

  private final String command;

  CloudClients(String command) {
    this.command = command;
  }

  /** The script says where things are installed, and nothing of keys, regions, hosts or roots. */
  Result run(Box box, String arguments) {
    String script =
        """
        export PATH=$PATH:%1$s/bin NODE_PATH=%1$s/npm/node_modules CLASSPATH='%1$s/jars/*'
        export CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK=true CLOUDSDK_CORE_DISABLE_USAGE_REPORTING=true
        JAVA='java -XX:TieredStopAtLevel=1 -Dstdout.encoding=UTF-8'
        cp -s %2$s/* .
        """
                .formatted(CloudEndToEnd.FULL_TOOLS, SHARED)
            + command
            + " "
            + arguments;
    return box.run(TestTools.script(script), Duration.ofMinutes(3));
  }
}
