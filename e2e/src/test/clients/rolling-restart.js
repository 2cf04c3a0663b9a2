// KUBECTL runs kubectl on the cluster that Postern is on.
const { test } = require("node:test");
const exec = require("node:util").promisify(require("node:child_process").exec);
const { assert, client, output } = require("./support");

const kubectl = async (line) => (await exec(`${process.env.KUBECTL} ${line}`)).stdout;

test("a streamed command loses nothing, and short ones each run once, while every replica is replaced", async () => {
  const box = await client.createSandbox();
  const counting = "i=0; until [ -e /stop ]; do echo $((i++)); sleep 0.1; done";
  let streamed = "";
  const result = box.run(counting, { timeout: 380, onStdout: (text) => (streamed += text) });

  const replicas = "-l 'app.kubernetes.io/component in (sandbox-api, secrets-service)'";
  const old = (await kubectl(`get pods ${replicas} -o name`)).trim().split("\n");
  assert.equal(old.length, 4);
  await kubectl(`rollout restart deployments ${replicas}`);
  let replaced = false;
  const waiting = kubectl(`wait --for=delete --timeout=300s ${old.join(" ")}`).finally(() => (replaced = true));
  for (let count = 1; !replaced; count++) {
    assert.equal(await output(box, "echo >> /ran; sleep 0.1; wc -l < /ran"), String(count));
  }
  await waiting;
  assert.notEqual(streamed, "");
  await output(box, "touch /stop");

  assert.equal((await result).exit_code, 0);
  streamed.trim().split("\n").forEach((line, index) => assert.equal(line, String(index)));
  await box.delete();
});
