// What the tests of the JavaScript clients share. The clients find Postern in the environment.
const assert = require("node:assert/strict");
const { SandboxClient } = require("langsmith/sandbox");

const client = new SandboxClient();

/** Fails unless the promise is rejected with this very class, and an error that has these fields. */
async function fails(promise, errorClass, fields = {}) {
  await assert.rejects(promise, { name: errorClass.name, ...fields });
}

/** What a command prints, trimmed. Fails unless it succeeds. */
async function output(box, command, options) {
  const result = await box.run(command, options);
  assert.equal(result.exit_code, 0, result.stderr);
  return result.stdout.trim();
}

/** Returns once the box has no process with this pid. */
const ended = (box, pid) => output(box, `tail --pid=${pid} -s 0.05 -f /dev/null`, { timeout: 20 });

const text = (bytes) => new TextDecoder().decode(bytes);

module.exports = { assert, client, ended, fails, output, text, GiB: 2 ** 30 };
