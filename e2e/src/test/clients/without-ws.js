// The SDK as it is installed without its optional "ws" package, when it uses POST /execute.
require("node:module").registerHooks({
  resolve: (name, context, next) => next(name === "ws" ? "not-installed" : name, context),
});
const { test } = require("node:test");
const sdk = require("langsmith/sandbox");
const { assert, client, fails, output } = require("./support");

test("commands run, time out and wake a box over plain HTTP", async () => {
  const box = await client.createSandbox();
  await assert.rejects(box.run("true", { wait: false }), /requires the 'ws' package/);

  const result = await box.run("echo $A $PWD; echo err >&2; exit 3", { env: { A: "é" }, cwd: "/tmp" });
  assert.deepEqual(result, { stdout: "é /tmp\n", stderr: "err\n", exit_code: 3 });
  assert.equal((await box.run("sleep 1000", { timeout: 1 })).exit_code, 124);
  await box.stop();
  assert.equal(await output(box, "pwd", { runConfig: { work_dir: "/srv" } }), "/srv");
  await box.delete();
  await fails(box.run("true"), sdk.LangSmithResourceNotFoundError);
});
