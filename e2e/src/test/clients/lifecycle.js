const { test } = require("node:test");
const { readdirSync, readFileSync } = require("node:fs");
const sdk = require("langsmith/sandbox");
const { assert, client, fails, output, GiB } = require("./support");

const { LANGSMITH_ENDPOINT, LANGSMITH_API_KEY } = process.env;

test("a box has what it was created with, when read and when listed", async () => {
  const created = await client.createSandbox({
    name: "described",
    vCpus: 2,
    memBytes: 8 * GiB,
    fsCapacityBytes: 64 * GiB,
    idleTtlSeconds: 120,
    deleteAfterStopSeconds: 3600,
    labels: { team: "données" },
    runConfig: { work_dir: "/srv", env_vars: { STAGE: "test" } },
  });
  const listed = (await client.listSandboxes()).find((box) => box.name === "described");

  for (const box of [created, listed, await client.getSandbox("described"), await client.getSandbox(created.id)]) {
    assert.partialDeepStrictEqual({ ...box }, {
      id: created.id,
      name: "described",
      status: "ready",
      vCpus: 2,
      mem_bytes: 8 * GiB,
      fs_capacity_bytes: 64 * GiB,
      idle_ttl_seconds: 120,
      delete_after_stop_seconds: 3600,
      labels: { team: "données" },
      run_config: { work_dir: "/srv", env_vars: { STAGE: "test" } },
    });
    assert.ok(Date.parse(box.created_at) <= Date.parse(box.updated_at));
    assert.equal(await output(box, "echo $PWD $STAGE"), "/srv test");
  }
});

test("a box that was not waited for gets ready", async () => {
  const { name, status } = await client.createSandbox({ waitForReady: false });
  assert.equal(status, "provisioning");

  const box = await client.waitForSandbox(name, { pollInterval: 0.1 });

  assert.equal((await client.getSandboxStatus(name)).status, "ready");
  assert.equal(await output(box, "echo up"), "up");
});

test("an update changes what it names, and a renamed box keeps its address", async () => {
  const box = await client.createSandbox({ idleTtlSeconds: 120, runConfig: { env_vars: { A: "1", B: "1" } } });

  await client.updateSandbox(box.name, "renamed");
  const updated = await client.updateSandbox("renamed", {
    deleteAfterStopSeconds: 0,
    runConfig: { env_vars: { B: "2" } },
  });

  assert.deepEqual([updated.id, updated.idle_ttl_seconds, updated.delete_after_stop_seconds], [box.id, 120, 0]);
  assert.equal(await output(box, "echo $A $B"), "1 2");
  await fails(client.getSandbox(box.name), sdk.LangSmithResourceNotFoundError);
});

test("a stop ends processes and keeps files, and a start or a command undoes it", async () => {
  const box = await client.createSandbox();
  await output(box, "echo kept >file; sleep 1000 &");

  await box.stop();
  const stopped = await client.getSandbox(box.name);
  assert.equal(stopped.status, "stopped");
  assert.ok(Date.parse(stopped.stopped_at) >= Date.parse(box.created_at));
  await fails(client.waitForSandbox(box.name, { timeout: 0.2 }), sdk.LangSmithResourceTimeoutError, {
    lastStatus: "stopped",
  });
  await box.start();
  assert.equal(box.status, "ready");
  assert.equal(await output(box, "cat file; ! pgrep -x sleep"), "kept");

  await client.stopSandbox(box.name);
  assert.equal(await output(stopped, "cat file"), "kept");
  assert.equal((await client.startSandbox(box.name)).stopped_at, undefined);
});

test("a box that is not persistent loses its files at a stop", async () => {
  const box = await client.createSandbox({ persistent: false });
  await output(box, "touch file");
  await box.stop();
  assert.equal(await output(box, "test -e file || echo gone"), "gone");
});

test("a deleted box is not found by any call", async () => {
  const [box, other] = await Promise.all([client.createSandbox(), client.createSandbox()]);
  await box.delete();
  await client.deleteSandbox(other.name);

  for (const call of ["getSandbox", "getSandboxStatus", "waitForSandbox", "startSandbox", "stopSandbox", "deleteSandbox"]) {
    await fails(client[call](other.name), sdk.LangSmithResourceNotFoundError);
  }
  await fails(client.updateSandbox(box.name, "new"), sdk.LangSmithResourceNotFoundError);
  await fails(box.captureSnapshot("late"), sdk.LangSmithResourceNotFoundError);
  await fails(box.read("/etc/passwd"), sdk.LangSmithResourceNotFoundError);
  await fails(box.run("true"), sdk.LangSmithSandboxConnectionError, { message: /HTTP 404/ });
});

test("bad input arrives as the SDK's own errors", async () => {
  const [box, other] = await Promise.all([client.createSandbox(), client.createSandbox()]);
  const bothLists = { access_control: { allow_list: ["a.test"], deny_list: ["b.test"] } };

  await fails(client.createSandbox({ name: "no/slash" }), sdk.LangSmithValidationError, { field: "name" });
  await fails(client.createSandbox({ memBytes: 1 }), sdk.LangSmithValidationError, { field: "mem_bytes" });
  await fails(client.createSandbox({ name: box.name }), sdk.LangSmithSandboxError, { message: RegExp(box.name) });
  await fails(client.updateSandbox(other.name, box.name), sdk.LangSmithResourceNameConflictError);
  await fails(client.updateSandbox(box.name, { proxyConfig: bothLists }), sdk.LangSmithValidationError, {
    message: /access_control/,
  });
});

test("the constructor's options stand in for the environment", async () => {
  const headers = { Authorization: `Bearer ${LANGSMITH_API_KEY}` };
  const apiEndpoint = `${LANGSMITH_ENDPOINT}/v2/sandboxes/`;
  const byHeader = new sdk.SandboxClient({ apiEndpoint, apiKey: "", headers });
  assert.equal(await output(await byHeader.createSandbox(), "echo in"), "in");

  await fails(new sdk.SandboxClient({ apiKey: "wrong" }).listSandboxes(), sdk.LangSmithSandboxAuthenticationError);
  await fails(new sdk.SandboxClient({ apiEndpoint: LANGSMITH_ENDPOINT }).listSandboxes(), sdk.LangSmithSandboxAPIError);
});

test("the tests in this folder name every public method of the SDK", () => {
  const tests = readdirSync(__dirname).map((name) => readFileSync(`${__dirname}/${name}`, "utf8")).join();
  const local = ["constructor", "toString", "getApiKey", "getDefaultHeaders", "requireDataplaneUrl"];
  const missed = [sdk.SandboxClient, sdk.Sandbox, sdk.CommandHandle]
    .flatMap((type) => Object.getOwnPropertyNames(type.prototype))
    .filter((name) => !name.startsWith("_") && !local.includes(name) && !RegExp(`\\.${name}\\b`).test(tests));
  assert.deepEqual(missed, []);
});
