// node sdk.js TASK BOX COUNT: does a task through the JavaScript SDK, checks the outcome, and
// prints how many seconds each call took.
const assert = require("node:assert/strict");
const { createHash, randomBytes } = require("node:crypto");
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");
const { SandboxClient } = require("langsmith/sandbox");

const client = new SandboxClient();
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

async function timed(call) {
  const start = performance.now();
  const result = await call();
  console.log((performance.now() - start) / 1000);
  return result;
}

async function assertStored(box, bytes) {
  const script = "import hashlib; print(hashlib.file_digest(open('file', 'rb'), 'sha256').hexdigest())";
  assert.equal((await box.run(`python3 -c "${script}"`)).stdout.trim(), sha256(bytes));
}

const assertFound = ({ matches, truncated }) => assert.ok(matches.length > 0 && !truncated);

const repeated = (task) => async (box, calls) => {
  for (let i = 0; i < calls; i++) await task(box);
};

const tasks = {
  async write(box, size) {
    const bytes = Buffer.alloc(size, randomBytes(1_000_003));
    await timed(() => box.write("file", bytes));
    await assertStored(box, bytes);
  },

  // The most that the SDK can do: the same call, to a server that drops the bytes.
  async discard(box, size) {
    const sink = new Worker(`
      const server = require("node:http").createServer((request, response) => request.resume().on("end", () => response.end()));
      server.listen(0, "127.0.0.1", () => require("node:worker_threads").parentPort.postMessage(server.address().port));
    `, { eval: true });
    box.dataplane_url = `http://127.0.0.1:${await once(sink, "message")}`;
    const bytes = Buffer.alloc(size, randomBytes(1_000_003));
    await timed(() => box.write("file", bytes));
    await sink.terminate();
  },

  async read(box, size) {
    const bytes = await timed(() => box.read("file"));
    assert.equal(bytes.length, size);
    await assertStored(box, bytes);
  },

  run: repeated(async (box) => assert.equal((await timed(() => box.run("true"))).exit_code, 0)),
  create: repeated(async () => (await timed(() => client.createSandbox())).delete()),
  writeSmall: repeated((box) => timed(() => box.write("small", randomBytes(1024)))),
  readSmall: repeated(async (box) => assert.equal((await timed(() => box.read("small"))).length, 1024)),
  glob: repeated(async (box) => assertFound(await timed(() => box.glob("**/test_*.py", "/tree", { limit: 10_000 })))),
  grep: repeated(async (box) => assertFound(await timed(() => box.grep("DeprecationWarning", "/tree", { limit: 10_000 })))),

  async output(box, size) {
    const sum = await box.run(`base64 /dev/urandom | head -c ${size} | tee text | sha256sum`);
    const { stdout } = await timed(() => box.run("cat text"));
    assert.equal(stdout.length, size);
    assert.equal(sha256(stdout), sum.stdout.slice(0, 64));
  },

  // The SDK can't ask for a page, so its request gets the parameter on the way.
  async list(_, calls) {
    const send = client._fetch.bind(client);
    client._fetch = (url, options) => send(`${url}?page_size=100`, options);
    for (let i = 0; i < calls; i++) {
      assert.equal((await timed(() => client.listSandboxes())).length, 100);
    }
  },
};

const [task, name, count] = process.argv.slice(2);
client.getSandbox(name).then((box) => tasks[task](box, Number(count)));
