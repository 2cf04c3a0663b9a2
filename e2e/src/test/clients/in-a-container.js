// What a node can do only if its container has the privileges for it.
const { after, before, test } = require("node:test");
const { assert, client, output, text, GiB } = require("./support");

let box;
before(async () => (box = await client.createSandbox({ memBytes: GiB / 4 })));
after(() => box.delete());

test("a command streams while it reads its input, on a terminal", async () => {
  const handle = await box.run("echo asking; read -r answer; echo got $answer", { wait: false, pty: true });
  let seen = "";
  for await (const chunk of handle) {
    if (!seen.includes("asking") && (seen + chunk.data).includes("asking")) handle.sendInput("this\n");
    seen += chunk.data;
  }
  assert.match(seen, /got this/);
});

test("another user runs commands, and is stopped at its time-out", async () => {
  const runConfig = { user: "nobody", work_dir: "/tmp" };
  assert.equal(await output(box, "id -un", { runConfig }), "nobody");
  await assert.rejects(box.run("sleep 60", { runConfig, timeout: 1 }));
  assert.equal((await box.run("pgrep -x sleep")).stdout, "");
});

test("the memory limit holds", async () => {
  assert.equal((await box.run("python3 -c 'b\"x\" * 2**29'")).exit_code, 137);
});

test("files keep their owners and modes through a snapshot", async () => {
  const large = "x".repeat(20 << 20);
  await box.write("/srv/file", large);
  await output(box, "mkdir /srv/d; chown -R 7:8 /srv; chmod 6750 /srv/file; rm -r /etc/apt; mkdir /etc/apt; rm /etc/issue");
  const snapshot = await box.captureSnapshot("in-a-container");
  const copy = await client.createSandbox(snapshot.id);

  assert.equal(await output(copy, "stat -c '%u:%g %a' /srv/file; ls /etc/apt; test ! -e /etc/issue"), "7:8 6750");
  assert.equal(text(await copy.read("/srv/file")), large);
  await copy.delete();
});
