const { before, describe, it } = require("node:test");
const { once } = require("node:events");
const net = require("node:net");
const sdk = require("langsmith/sandbox");
const { assert, client, ended, fails, output } = require("./support");

/** Reads a command's output until it has this text, and leaves the command attached. */
async function until(chunks, wanted) {
  for (let seen = ""; !seen.includes(wanted); ) {
    const { value, done } = await chunks.next();
    assert.ok(!done, `the command ended after ${JSON.stringify(seen)}`);
    seen += value.data;
  }
}

const follow = (handle) => handle[Symbol.asyncIterator]();

/** Hangs up after the first chunk. */
async function leave(handle) {
  for await (const _ of handle) break;
}

describe("a command", { concurrency: true }, () => {
  let box;
  before(async () => (box = await client.createSandbox()));
  const start = (command, options) => box.run(command, { wait: false, ...options });

  it("returns both streams and its exit code, and finds its input closed", async () => {
    assert.deepEqual(await box.run("cat; echo 出; echo err >&2; exit 3"), { stdout: "出\n", stderr: "err\n", exit_code: 3 });
  });

  it("takes its variables, folder, shell and user", async () => {
    assert.equal(await output(box, "echo $A $PWD $0", { env: { A: "'$b'" }, cwd: "/tmp", shell: "/bin/sh" }), "'$b' /tmp /bin/sh");
    const runConfig = { user: "root:root", work_dir: "/srv", env_vars: { A: "1" } };
    assert.equal(await output(box, "echo $A $PWD $(id -un)", { runConfig }), "1 /srv root");
    await fails(box.run("true", { cwd: "/nowhere" }), sdk.LangSmithSandboxOperationError, { message: /nowhere/ });
    await fails(box.run("true", { runConfig: { user: "nemo" } }), sdk.LangSmithSandboxOperationError, { message: /nemo/ });
  });

  it("calls back with its output", async () => {
    const seen = { out: "", err: "" };
    await box.run("echo a; echo b >&2", { onStdout: (data) => (seen.out += data), onStderr: (data) => (seen.err += data) });
    assert.deepEqual(seen, { out: "a\n", err: "b\n" });
  });

  it("loses none of a large output, and survives bytes that are not text", async () => {
    const { stdout } = await box.run("yes é€😀 | head -n 1000000; printf '\\377\\0end'");
    assert.ok(stdout === "é€😀\n".repeat(1_000_000) + "\ufffd\0end");
  });

  it("streams while it reads its input, until that is closed", async () => {
    const handle = await start("cat; echo done", { closeInput: false });
    handle.sendInput("один\n");
    await until(follow(handle), "один");
    handle.sendInput("two\n");
    handle.closeInput();
    assert.equal((await handle.result).stdout, "один\ntwo\ndone\n");
  });

  it("has a terminal if it asks", async () => {
    const handle = await start("tty >&2; tr a-z A-Z", { pty: true });
    handle.sendInput("typed\n\x04");
    const { stdout, stderr, exit_code } = await handle.result;
    assert.match(stdout, /\/dev\/pts\/\d+\r\n.*TYPED\r\n/s);
    assert.deepEqual([stderr, exit_code], ["", 0]);
  });

  it("has a pid that is valid in the box, and is killed with its children", async () => {
    const handle = await start("sleep 1000 & echo $$ $!; wait");
    const [own, child] = (await follow(handle).next()).value.data.trim().split(" ");
    assert.equal(handle.pid, Number(own));
    handle.kill();
    assert.equal((await handle.result).exit_code, 137);
    await ended(box, child);
  });

  it("is ended by its time-out", async () => {
    const handle = await start("sleep 1000", { timeout: 1 });
    await fails(handle.result, sdk.LangSmithCommandTimeoutError);
    await ended(box, handle.pid);
  });

  it("outlives its client, which can resume or replay it", async () => {
    const handle = await start("echo é; read; echo two; echo err >&2", { closeInput: false });
    await leave(handle);
    assert.deepEqual([handle.lastStdoutOffset, handle.lastStderrOffset], [3, 0]);
    await output(box, `echo >/proc/${handle.pid}/fd/0`);

    assert.deepEqual(await (await handle.reconnect()).result, { stdout: "two\n", stderr: "err\n", exit_code: 0 });
    assert.equal((await (await box.reconnect(handle.commandId)).result).stdout, "é\ntwo\n");
  });

  it("ends with its client, or a while after, if it asks", async () => {
    for (const options of [{ killOnDisconnect: true }, { idleTimeout: 1 }]) {
      const handle = await start("echo up; sleep 1000", options);
      await leave(handle);
      await ended(box, handle.pid);
    }
  });

  it("runs once for one id", async () => {
    const run = () => output(box, "echo ran >>once; cat once", { commandId: "only-once" });
    assert.deepEqual([...(await Promise.all([run(), run()])), await run()], ["ran", "ran", "ran"]);
    assert.equal(await output(box, "cat once"), "ran");
  });

  it("can't be found if it never ran, or has expired", async () => {
    const replay = async (id) => (await box.reconnect(id)).result;
    await fails(replay("unknown"), sdk.LangSmithSandboxOperationError, { errorType: "CommandNotFound" });
    await box.run("true", { commandId: "brief", ttlSeconds: 1 });
    while (await replay("brief").then(() => true, () => false)) await box.run("sleep 0.3");
    await fails(replay("brief"), sdk.LangSmithSandboxOperationError, { errorType: "SessionExpired" });
  });

  it("is reattached by the SDK when the network drops, with nothing lost or repeated", async (t) => {
    const url = new URL(box.dataplane_url);
    const { port, hostname } = url;
    const sockets = [];
    const relay = net.createServer((near) => {
      const far = net.connect(port, hostname);
      sockets.push(near, far);
      near.on("error", () => {}).pipe(far.on("error", () => {})).pipe(near);
    });
    const cut = () => sockets.forEach((socket) => socket.destroy());
    await once(relay.listen(0, "127.0.0.1"), "listening");
    t.after(() => relay.close() && cut());
    url.port = relay.address().port;
    const relayed = Object.assign(await client.getSandbox(box.name), { dataplane_url: url.href });

    const handle = await relayed.run("for i in {1..50}; do echo é$i; sleep 0.02; done", { wait: false });
    await until(follow(handle), "é1");
    cut();

    assert.equal((await handle.result).stdout, Array.from({ length: 50 }, (_, i) => `é${i + 1}\n`).join(""));
    assert.equal(sockets.length, 4);
  });
});
