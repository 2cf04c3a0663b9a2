// NODE_PID is the process of this stack's node, which SdksTest starts again afterwards.
const { test } = require("node:test");
const sdk = require("langsmith/sandbox");
const { client, fails } = require("./support");

const signalNode = (signal) => process.kill(Number(process.env.NODE_PID), signal);

test("an outage arrives as the SDK's own errors", async () => {
  const box = await client.createSandbox();

  signalNode("SIGSTOP");
  const interrupted = fails(box.read("/etc/passwd"), sdk.LangSmithSandboxError, { message: /node/ });
  const late = client.createSandbox({ timeout: 1 }).finally(() => signalNode("SIGKILL"));
  await fails(late, sdk.LangSmithResourceTimeoutError);
  await interrupted;

  await fails(client.createSandbox(), sdk.LangSmithSandboxCreationError);
});
