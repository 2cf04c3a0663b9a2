// What Postern does not offer is refused by name, and never accepted and ignored.
const { before, test } = require("node:test");
const { randomUUID } = require("node:crypto");
const { mkdtempDisposableSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const sdk = require("langsmith/sandbox");
const { assert, client, fails } = require("./support");

const names = async () => (await client.listSandboxes()).map(({ name }) => name);

let box;
before(async () => (box = await client.createSandbox()));

test("service and download URLs", async () => {
  await fails(client.serviceUrl(box.name, { port: 8000 }), sdk.LangSmithSandboxError, { message: /service-url is not supported/ });
  await fails(client.generateDownloadURL(box.name, "/etc/passwd"), sdk.LangSmithSandboxError, { message: /download-url is not supported/ });
  await fails(box.generateDownloadURL("/etc/passwd"), sdk.LangSmithSandboxError, { message: /download-url is not supported/ });
});

const mounts = [sdk.gitMount({ id: "code", mountPath: "/mnt/code", remoteUrl: "https://github.com/a/b.git" })];
for (const [field, options] of Object.entries({
  mount_config: { mountConfig: sdk.mountConfig({ mounts }) },
  preserve_memory_on_stop: { preserveMemoryOnStop: true },
  restore_memory: { restoreMemory: true },
  tag_value_ids: { tagValueIds: [randomUUID()] },
  access_delegation: { accessDelegation: { mode: "EXPLICIT", permissions: ["projects:read"] } },
  type: { proxyConfig: sdk.proxyConfig({ rules: [sdk.attribution({ headers: { "X-Team": "a" } })] }) },
})) {
  test(`a box with ${Object.keys(options)}`, async () => {
    await fails(client.createSandbox(options), sdk.LangSmithValidationError, { field, message: /(not|only .*) supported/ });
    assert.deepEqual(await names(), [box.name]);
  });
}

test("an image that is held inside a box", async () => {
  await fails(box.captureSnapshot("inner", { dockerImage: "app:1" }), sdk.LangSmithValidationError, { field: "docker_image" });
});

test("a Dockerfile build", async () => {
  using context = mkdtempDisposableSync(`${tmpdir()}/context`);
  writeFileSync(`${context.path}/Dockerfile`, "FROM scratch\n");
  await fails(client.createSnapshotFromDockerfile("built", "Dockerfile", { context: context.path }), sdk.LangSmithValidationError, {
    message: /Dockerfile/,
  });
  assert.deepEqual(await names(), [box.name]);
});
