// The REST client that is generated from the hosted service's OpenAPI description.
const { test } = require("node:test");
const { randomUUID } = require("node:crypto");
const { setTimeout } = require("node:timers/promises");
const { ConflictError, Langsmith, NotFoundError, UnprocessableEntityError } = require("langsmith");
const { assert, GiB } = require("./support");

const { sandboxes } = new Langsmith({ baseURL: process.env.LANGSMITH_ENDPOINT, tenantID: randomUUID() });
const { boxes, snapshots } = sandboxes;

const names = (pages) => Array.fromAsync(pages, ({ name }) => name);

async function ready(read) {
  while (["building", "provisioning"].includes((await read()).status)) await setTimeout(50);
  assert.equal((await read()).status, "ready");
}

test("boxes are created, paged, filtered, changed and deleted", async () => {
  for (const name of ["a", "b", "c"]) {
    assert.equal((await boxes.create({ name, labels: { set: name === "b" ? "y" : "x" } })).status, "ready");
  }
  assert.deepEqual(await names(boxes.list({ page_size: 2 })), ["c", "b", "a"]);
  assert.deepEqual(await names(boxes.list({ page_size: 1, label: ["set=x"], sort_by: "name", sort_order: "asc" })), ["a", "c"]);

  await boxes.update("a", { vcpus: 2, mem_bytes: 8 * GiB });
  assert.partialDeepStrictEqual(await boxes.retrieve("a"), { vcpus: 2, mem_bytes: 8 * GiB });
  await boxes.stop("a");
  assert.deepEqual(await names(boxes.list({ status: "stopped" })), ["a"]);
  await boxes.start("a");
  await ready(() => boxes.getStatus("a"));

  await assert.rejects(boxes.create({ name: "a" }), ConflictError);
  await assert.rejects(boxes.create({ vcpus: -1 }), UnprocessableEntityError);
  await boxes.delete("a");
  await assert.rejects(boxes.retrieve("a"), NotFoundError);
  assert.partialDeepStrictEqual(await boxes.batchDelete({ names: ["a", "b", "c"] }), {
    deleted: ["b", "c"],
    skipped: [{ name: "a" }],
  });
});

test("snapshots are pulled, captured, tagged, paged and deleted", async () => {
  const pulled = await snapshots.create({ name: "rest", docker_image: process.env.IMAGE, fs_capacity_bytes: GiB });
  await ready(() => snapshots.retrieve(pulled.id));
  const box = await boxes.create({ snapshot_id: pulled.id });
  await assert.rejects(boxes.createSnapshot(box.name, { name: "rest", include_memory: true }), UnprocessableEntityError);
  const captured = await boxes.createSnapshot(box.name, { name: "rest", tag: "v2" });
  await ready(() => snapshots.retrieve("rest:v2"));

  const { tags } = await snapshots.retrieveByName("rest");
  assert.deepEqual(Object.fromEntries(tags.map(({ tag, snapshot_id }) => [tag, snapshot_id])), { latest: pulled.id, v2: captured.id });
  assert.deepEqual(await names(snapshots.list({ page_size: 1, name_contains: "rest" })), ["rest", "rest"]);
  await boxes.delete(box.name);
  await snapshots.delete(captured.id);
  await snapshots.delete(pulled.id);
  await assert.rejects(snapshots.retrieve(pulled.id), NotFoundError);
});

test("volumes, usage and shared ports are refused", async () => {
  const { name } = await boxes.create({});
  const calls = [sandboxes.volumes.list(), sandboxes.retrieveUsage(), boxes.listServiceURLs(name)];
  await Promise.all(calls.map((call) => assert.rejects(call, { status: 501 })));
});
