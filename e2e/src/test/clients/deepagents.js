const { before, test } = require("node:test");
const { LangSmithSandbox } = require("deepagents");
const { assert, client, text } = require("./support");

let backend;
before(async () => (backend = await LangSmithSandbox.create({ templateName: "system/default" })));

const paths = (entries) => entries.map(({ path }) => path).sort();

test("it runs commands", async () => {
  assert.deepEqual(await backend.execute("printf out; printf err >&2; exit 2"), { output: "out\nerr", exitCode: 2, truncated: false });
  await assert.rejects(backend.execute("sleep 1000", { timeout: 1 }), { name: "LangSmithCommandTimeoutError" });
});

test("it writes, edits, reads, searches and deletes files", async () => {
  const file = "/project/it's here/app.py";
  assert.equal((await backend.write(file, "print('héllo')\nprint('bye')\n")).path, file);
  assert.equal((await backend.edit(file, "print", "log", true)).occurrences, 2);

  assert.match((await backend.read(file, 1, 1)).content, /^[^é]*log\('bye'\)\s*$/);
  assert.equal((await backend.readRaw(file)).data.content, "log('héllo')\nlog('bye')\n");
  assert.deepEqual(paths((await backend.ls("/project")).files), ["/project/it's here/"]);
  assert.deepEqual(paths((await backend.glob("**/*.py", "/project")).files), [file]);
  assert.deepEqual((await backend.grep("bye", "/project")).matches, [{ path: file, line: 2, text: "log('bye')" }]);

  assert.equal((await backend.delete(file)).path, file);
  assert.match((await backend.read(file)).error, /not found/);
});

test("it moves bytes, and tells a missing file from a folder", async () => {
  const bytes = Uint8Array.of(0x89, 0, 0xff, 13, 10);
  const uploads = await backend.uploadFiles([["/images/a.png", bytes], ["/images", bytes]]);
  const downloads = await backend.downloadFiles(["/images/a.png", "/images/none", "/images"]);

  assert.deepEqual(uploads.map(({ error }) => error), [null, "permission_denied"]);
  assert.deepEqual(downloads.map(({ error }) => error), [null, "file_not_found", "is_directory"]);
  assert.deepEqual((await backend.read("/images/a.png")).content, bytes);
});

test("it stops, starts, captures and closes its box", async () => {
  await backend.write("/note.txt", "kept");
  await backend.stop();
  await backend.start();
  const snapshot = await backend.captureSnapshot("deepagents");
  await backend.close();

  const copy = await LangSmithSandbox.create({ snapshotId: snapshot.id });
  assert.equal(text((await copy.downloadFiles(["/note.txt"]))[0].content), "kept");
  await copy.close();
  await client.deleteSnapshot(snapshot.id);
  assert.deepEqual(await client.listSandboxes(), []);
});
