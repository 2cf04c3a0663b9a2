// The hosted service's examples of cloud rules, as its guide gives them. CloudExamplesTest runs the hosts.
const { test } = require("node:test");
const { SandboxClient, awsAuth, gcpAuth, proxyConfig, workspaceSecret } = require("langsmith/sandbox");
const { assert, output } = require("./support");

const client = new SandboxClient();

test("awsAuth", async () => {
  const box = await client.createSandbox({
    name: "aws-sandbox",
    proxyConfig: proxyConfig({
      rules: [
        awsAuth({
          accessKeyId: workspaceSecret("AWS_ACCESS_KEY_ID"),
          secretAccessKey: workspaceSecret("AWS_SECRET_ACCESS_KEY"),
        }),
      ],
    }),
  });

  assert.match(await output(box, process.env.LIST_S3), /<Name>reports</);
});

test("gcpAuth", async () => {
  const box = await client.createSandbox({
    name: "gcp-sandbox",
    proxyConfig: proxyConfig({
      rules: [
        gcpAuth({
          serviceAccountJson: workspaceSecret("GCP_SERVICE_ACCOUNT_JSON"),
          scopes: ["https://www.googleapis.com/auth/devstorage.read_only"],
        }),
      ],
    }),
  });

  assert.match(await output(box, "curl -fsS https://storage.googleapis.com/storage/v1/b"), /"reports"/);
});
