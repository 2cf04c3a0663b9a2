const { describe, it } = require("node:test");
const sdk = require("langsmith/sandbox");
const { assert, client, fails, output, text, GiB } = require("./support");

// Both images hold /hello. The second needs the user and the password.
const { IMAGE, PRIVATE_IMAGE, REGISTRY_USER, REGISTRY_PASSWORD } = process.env;
// The first has a file in place of /proc. The second's registry never answers.
const { BROKEN_IMAGE, SILENT_IMAGE } = process.env;

describe("a snapshot", { concurrency: true }, () => {
  it("is pulled from an image, found, used and deleted", async () => {
    const snapshot = await client.createSnapshot("js/pulled", IMAGE, GiB, { runConfig: { work_dir: "/" } });
    assert.partialDeepStrictEqual(snapshot, { name: "js/pulled", status: "ready", docker_image: IMAGE, fs_capacity_bytes: GiB });
    for (const reference of [snapshot.id, "js/pulled", "js/pulled:latest"]) {
      assert.equal((await client.getSnapshot(reference)).id, snapshot.id);
    }
    assert.equal((await client.waitForSnapshot(snapshot.id)).status, "ready");
    const listed = await client.listSnapshots({ nameContains: "JS/PULL", limit: 1, offset: 0 });
    assert.deepEqual(listed.map(({ id }) => id), [snapshot.id]);

    for (const box of [await client.createSandbox(snapshot.id), await client.createSandbox({ snapshotName: "js/pulled" })]) {
      assert.equal(box.snapshot_id, snapshot.id);
      assert.equal(text(await box.read("/hello")), "hello");
      await box.delete();
    }
    await client.deleteSnapshot(snapshot.id);
    await fails(client.getSnapshot(snapshot.id), sdk.LangSmithResourceNotFoundError, { resourceType: "snapshot" });
    await fails(client.deleteSnapshot(snapshot.id), sdk.LangSmithResourceNotFoundError);
  });

  it("is pulled from a private registry, whose password no call returns", async () => {
    const url = PRIVATE_IMAGE.split("/")[0];
    const registries = client.registries;
    const created = await registries.create({ name: "js", url, username: REGISTRY_USER, password: "outdated" });
    const updated = await registries.update("js", { username: REGISTRY_USER, password: REGISTRY_PASSWORD });

    const snapshot = await client.createSnapshot("js/private", PRIVATE_IMAGE, GiB, { registryId: created.id });

    assert.equal(snapshot.registry_id, created.id);
    const reads = [updated, await registries.retrieve("js"), ...(await registries.list({ name_contains: "js" })).items];
    assert.deepEqual(reads.map(({ id }) => id), [created.id, created.id, created.id]);
    assert.ok(!JSON.stringify(reads).includes(REGISTRY_PASSWORD));
    await client.deleteSnapshot(snapshot.id);
    await registries.delete("js");
    await assert.rejects(registries.retrieve("js"), { status: 404 });
  });

  it("is captured from a box, running or stopped", async () => {
    const source = await client.createSandbox();
    await output(source, "echo first >note; rm /usr/bin/jq");
    const first = await source.captureSnapshot("js/first");
    await output(source, "echo second >note");
    await source.stop();
    const second = await client.captureSnapshot(source.name, "js/second", { runConfig: { env_vars: { A: "set" } } });
    await source.delete();

    for (const [snapshot, expected] of [[first, "first"], [second, "second set"]]) {
      assert.equal(snapshot.source_sandbox_id, source.id);
      const copy = await client.createSandbox(snapshot.id);
      assert.equal(await output(copy, "echo $(cat note) $A $(command -v jq)"), expected);
      await copy.delete();
      await client.deleteSnapshot(snapshot.id);
    }
  });

  it("that no box can start on gives the SDK's own errors", async () => {
    const { id } = await client.createSnapshot("js/broken", BROKEN_IMAGE, GiB);
    await fails(client.createSandbox(id), sdk.LangSmithSandboxAPIError);
    const box = await client.createSandbox(id, { waitForReady: false });
    await fails(client.waitForSandbox(box.name, { pollInterval: 0.1 }), sdk.LangSmithResourceCreationError);
    await fails(box.read("/proc"), sdk.LangSmithSandboxNotReadyError);
  });

  it("that can't be made or found gives the SDK's own errors", async () => {
    await fails(client.createSnapshot("js/denied", PRIVATE_IMAGE, GiB), sdk.LangSmithResourceCreationError, {
      resourceType: "snapshot",
      message: /401|credential|unauthorized/i,
    });
    await fails(client.createSnapshot("no spaces", IMAGE, GiB), sdk.LangSmithValidationError, { field: "name" });
    await fails(client.waitForSnapshot("js/unknown"), sdk.LangSmithResourceNotFoundError);
    await fails(client.createSandbox({ snapshotName: "js/unknown" }), sdk.LangSmithSandboxError, { message: /js\/unknown/ });
  });
});

it("builds that hang time out, and then use up the workspace's quota", async () => {
  const build = () => client.createSnapshot("js/hanging", SILENT_IMAGE, GiB, { timeout: 0.05 });
  for (let i = 0; i < 16; i++) await fails(build(), sdk.LangSmithResourceTimeoutError, { lastStatus: "building" });
  await fails(build(), sdk.LangSmithQuotaExceededError);
});
