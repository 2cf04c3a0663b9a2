const { before, test } = require("node:test");
const { createHash, randomBytes } = require("node:crypto");
const sdk = require("langsmith/sandbox");
const { assert, client, fails, output, text } = require("./support");

let box;
before(async () => {
  box = await client.createSandbox();
  await box.write("/tree/a.txt", "one\nneedle (1)\n");
  await box.write("/tree/sub/b.txt", "needle (2)\n");
  await box.write("/tree/sub/c.py", "needle (3)\n");
});

const paths = (found) => found.matches.map((match) => match.path);

test("commands and file calls see the same bytes", async () => {
  const bytes = randomBytes(5 << 20);
  const path = "/new folder/a+b & 100%/日本?.bin";
  await box.write(path, bytes);
  assert.equal(await output(box, `sha256sum <'${path}'`), createHash("sha256").update(bytes).digest("hex") + "  -");
  assert.ok(bytes.equals(await box.read(path)));

  await box.write(path, "");
  assert.equal((await box.read(path)).length, 0);
  await output(box, "echo é >relative");
  assert.equal(text(await box.read("relative")), "é\n");
});

test("ranges and ETags follow a file's changes", async () => {
  await box.write("/digits", "0123456789");
  const { size_bytes, etag, last_modified } = await box.stat("/digits");
  const range = async (options) => {
    const chunk = await box.readRange("/digits", options);
    return [text(chunk.content), chunk.start, chunk.total_bytes, chunk.partial];
  };
  assert.equal(size_bytes, 10);
  assert.ok(Math.abs(Date.parse(last_modified) - Date.now()) < 60_000);
  assert.deepEqual(await range({ start: 2, end: 4 }), ["234", 2, 10, true]);
  assert.deepEqual(await range({ start: 7, ifRange: etag }), ["789", 7, 10, true]);
  assert.deepEqual(await range({ suffixBytes: 2 }), ["89", 8, 10, true]);
  assert.ok((await box.readRange("/digits", { start: 0, ifNoneMatch: etag })).unchanged);
  await fails(range({ start: 10 }), sdk.LangSmithSandboxOperationError, { message: /past the end/ });

  await box.write("/digits", "abcdefghij");
  assert.deepEqual(await range({ start: 7, ifRange: etag }), ["abcdefghij", 0, 10, false]);
});

test("every reply of many has its length", async () => {
  const repeat = async () => {
    for (let i = 0; i < 50; i++) {
      assert.equal((await box.stat("/tree/a.txt", 20)).size_bytes, 15);
      assert.equal((await box.read("/tree/a.txt", 20)).length, 15);
    }
  };
  await Promise.all([repeat(), repeat(), repeat()]);
});

test("ls and glob list files in order", async () => {
  const listing = await box.ls("/tree");
  assert.partialDeepStrictEqual(listing, {
    matches: [{ path: "/tree/a.txt", is_dir: false, size_bytes: 15 }, { path: "/tree/sub", is_dir: true }],
    truncated: false,
  });
  assert.equal(listing.matches.length, 2);
  assert.deepEqual(paths(await box.glob("**/*.txt", "/tree")), ["/tree/a.txt", "/tree/sub/b.txt"]);
  const cut = await box.glob("**/*", "/tree", { limit: 1 });
  assert.deepEqual([cut.matches.length, cut.truncated], [1, true]);
});

test("grep finds literal text", async () => {
  assert.deepEqual(await box.grep("(1)", "/tree"), {
    matches: [{ path: "/tree/a.txt", line: 2, text: "needle (1)" }],
    truncated: false,
  });
  assert.deepEqual(paths(await box.grep("needle", "/tree", { glob: "*.py" })), ["/tree/sub/c.py"]);
  const cut = await box.grep("needle", "/tree", { limit: 2 });
  assert.deepEqual([cut.matches.length, cut.truncated], [2, true]);
});

test("failures arrive as the SDK's own errors", async () => {
  const missing = [box.read("/none"), box.stat("/none"), box.readRange("/none", { start: 0 }), box.ls("/none"), box.grep("a", "/none")];
  await Promise.all(missing.map((call) => fails(call, sdk.LangSmithResourceNotFoundError, { resourceType: "file" })));
  await fails(box.read("/tree"), sdk.LangSmithSandboxOperationError, { operation: "read", message: /is a directory/ });
  await fails(box.write("/tree", "x"), sdk.LangSmithSandboxOperationError, { operation: "write" });
  await fails(box.write("/tree/a.txt/below", randomBytes(5 << 20)), sdk.LangSmithSandboxOperationError, { operation: "write" });
});

test("a file call wakes a stopped box", async () => {
  await box.stop();
  assert.equal(text(await box.read("/tree/sub/b.txt")), "needle (2)\n");
  assert.equal((await client.getSandboxStatus(box.name)).status, "ready");
});
