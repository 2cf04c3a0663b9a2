// The hosted service's examples of proxy_config, as its guide gives them. SdkExamplesTest runs the hosts.
const { test } = require("node:test");
const { SandboxClient, opaqueSecret, proxyConfig } = require("langsmith/sandbox");
const { assert, output } = require("./support");

const client = new SandboxClient();
const status = (box, url) => output(box, `curl -s -o /dev/null -w '%{http_code}' ${url}`);

test("a database and one API", async () => {
  const box = await client.createSandbox({
    name: "db-sandbox",
    proxyConfig: {
      access_control: {
        allow_list: ["db.example.com:5432", "api.openai.com"],
      },
    },
  });

  assert.equal(await output(box, "cat </dev/tcp/db.example.com/5432"), "the database");
  assert.equal(await status(box, "https://api.openai.com/v1/models"), "401");
  assert.equal(await status(box, "https://api.github.com/user"), "403");
});

test("a workspace secret", async () => {
  const box = await client.createSandbox({
    name: "openai-sandbox",
    proxyConfig: {
      rules: [
        {
          name: "openai-api",
          match_hosts: ["api.openai.com"],
          headers: [
            {
              name: "Authorization",
              type: "workspace_secret",
              value: "Bearer {OPENAI_API_KEY}",
            },
          ],
        },
      ],
    },
  });

  assert.equal(await status(box, "https://api.openai.com/v1/models"), "200");
});

test("a callback", async () => {
  const box = await client.createSandbox({
    name: "callback-sandbox",
    proxyConfig: {
      callbacks: [
        {
          match_hosts: ["api.github.com", "*.githubusercontent.com"],
          url: "https://auth.your-app.example.com/sandbox-credentials",
          request_headers: [
            {
              name: "X-Integrator-Secret",
              type: "opaque",
              value: "<shared-secret-your-endpoint-verifies>",
            },
          ],
          ttl_seconds: 300,
        },
      ],
    },
  });

  assert.equal(await status(box, "https://api.github.com/user"), "200");
});

test("a token that is patched in, with the SDK's own builders", async () => {
  const box = await client.createSandbox();
  assert.equal(await status(box, "https://api.github.com/user"), "401");
  const headers = [{ name: "Authorization", ...opaqueSecret(`Bearer ${process.env.TOKEN}`) }];

  await client.updateSandbox(box.name, {
    proxyConfig: proxyConfig({ rules: [{ name: "github-api", match_hosts: ["api.github.com"], headers }] }),
  });

  assert.equal(await status(box, "https://api.github.com/user"), "200");
});
