import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { describe, expect } from "vitest";
import { ImageWriter } from "../../src/store/blobs.ts";
import { expire } from "../../src/store/expiry.ts";
import { removeUnusedImages } from "../../src/store/unused-images.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { PNG, test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { DAY_MS, said, storeThread } from "./rollouts.mjs";

const URL = `data:image/png;base64,${PNG.toString("base64")}`;
const named = (idOrName) => ({ query: { type: "named", idOrName } });
const outcome = ({ code, stdout, stderr }) => [code, stdout, stderr];
const filesUnder = (folder) =>
  fs.readdirSync(folder, { recursive: true }).map((name) => [name, fs.statSync(`${folder}/${name}`).ctimeMs]);

test("the commands name, list, archive, unarchive and delete a thread", async ({ w }) => {
  await w.model([]);
  const { id } = storeThread(w, 1, { body: said("user", "a \x1b[2J\nb") });
  expect((await w.run(["rename", "heron"])).stdout).toBe(`Named session ${id} "heron".\n`);
  expect((await w.run(["threads", "HERON"])).stdout).toMatch(/ tiro {3}\[heron\] {2}a \\x1b\[2J b\n$/);
  expect(outcome(await w.run(["archive", "heron"]))).toEqual([0, `Archived session ${id}.\n`, ""]);
  expect(outcome(await w.run(["exec", "resume", id, "go"]))).toEqual([
    1,
    "",
    expect.stringContaining("tiro unarchive"),
  ]);
  const { threads } = JSON.parse((await w.run(["threads", "--archived", "--json"])).stdout);
  expect(threads).toMatchObject([{ id, name: "heron", isArchived: true }]);
  expect((await w.run(["unarchive", id])).stdout).toBe(`Unarchived session ${id}.\n`);

  expect(outcome(await w.run(["delete", id]))).toEqual([
    1,
    "",
    expect.stringContaining("interactive terminal"),
  ]);
  expect(outcome(await w.run(["delete", "--force", "heron"]))).toEqual([
    1,
    "",
    expect.stringContaining("UUID"),
  ]);
  expect((await w.run(["delete", "--force", id])).stdout).toBe(`Deleted session ${id}.\n`);
  expect([w.rollouts(), fs.readdirSync(w.path("~/.tiro/labels"))]).toEqual([[], []]);
});

test("a Codex thread is managed on Tiro's side alone, and its copy takes the original with it", async ({
  w,
}) => {
  await w.model([]);
  const { id } = storeThread(w, 1, { home: ".codex" });
  const before = filesUnder(w.path("~/.codex"));
  const engine = engineOf(w);
  await engine.request("nameThread", { ...named(id), name: " grey\nheron " });
  expect((await w.run(["archive", "grey heron"])).stderr).toContain("Codex still has the thread");
  await expect(engine.request("archiveThread", named(id))).rejects.toThrow(/already archived/);
  expect((await engine.request("listThreads", {})).threads).toEqual([]);
  await engine.request("unarchiveThread", named(id));

  const client = await openClient(w, {}, { start: { type: "resume", ...named("grey heron") } });
  await expect(engine.request("deleteThread", named(id))).rejects.toThrow(`open in process ${process.pid}`);
  expect(await engine.request("nameThread", { ...named(id), name: "egret" })).toMatchObject({ isOwn: true });
  await client.close();
  await engine.request("deleteThread", named("egret"));
  await expect(engine.request("describeThread", named(id))).rejects.toThrow(/No thread has/);
  expect(filesUnder(w.path("~/.codex"))).toEqual(before);
});

test("bad names, and changes to a thread of a newer format, are refused", async ({ w }) => {
  const { id, path } = storeThread(w, 1, { meta: { tiro_format: 2 } });
  const engine = engineOf(w);
  for (const name of [" ", id, "x".repeat(201)])
    await expect(engine.request("nameThread", { ...named(id), name })).rejects.toThrow(/A thread's name/);
  for (const request of ["archiveThread", "deleteThread", "readThread"])
    await expect(engine.request(request, named(id))).rejects.toThrow(/newer Tiro/);
  expect(w.exists(path)).toBe(true);
});

test("debug prompt-input prints what exec then sends, and stores nothing", async ({ w }) => {
  const model = await w.model([say("ok")]);
  const image = `--image=${w.write("p.png", PNG)}`;
  const { stdout } = await w.run(["debug", "prompt-input", "heron", image]);
  expect([model.requests, w.rollouts()]).toEqual([[], []]);
  await w.run(["exec", "heron", image]);
  const printed = JSON.parse(stdout);
  expect(printed.map(({ role }) => role)).toEqual(model.requests[0].body.input.map(({ role }) => role));
  expect(printed.at(-1).content).toEqual(model.requests[0].body.input.at(-1).content);
});

test("debug models gives each model a slug", async ({ w }) => {
  const server = createServer((_request, response) => response.end('{"data":[{"id":"heron-1"}]}'));
  await once(server.listen(0, "127.0.0.1"), "listening");
  w.defer(() => server.close());
  w.configure(`http://127.0.0.1:${server.address().port}/v1`);
  const { stdout } = await w.run(["debug", "models"]);
  expect(JSON.parse(stdout).models).toContainEqual(expect.objectContaining({ slug: "heron-1" }));
});

describe("disk use", () => {
  const blobs = (w) => fs.readdirSync(w.path("~/.tiro/blobs"));

  test("an image goes with the last thread that refers to it", async ({ w }) => {
    await w.model([say("one"), say("two")]);
    const threads = [await openClient(w), await openClient(w)];
    for (const client of threads) {
      client.thread.submit({ type: "input", input: [{ type: "image", url: URL }] });
      await client.next("turnCompleted");
      await client.close();
    }
    const [first, second] = threads.map(({ thread }) => named(thread.info.id));
    expect(w.read(w.rollouts()[0])).not.toContain(URL);
    const engine = engineOf(w);
    await engine.request("archiveThread", second);
    await engine.request("deleteThread", first);
    expect((await engine.request("readThread", second)).turns[0].items[0].content).toEqual([
      { type: "image", url: URL },
    ]);
    await engine.request("deleteThread", second);
    expect(blobs(w)).toEqual([]);
  });

  test("an image that is stored during a clean-up survives it, whichever ends first", async ({ w }) => {
    const writer = new ImageWriter(w.path("~/.tiro"));
    const store = () => writer.item({ type: "userMessage", id: "1", content: [{ type: "image", url: URL }] });
    store();
    fs.utimesSync(w.path(`~/.tiro/blobs/${blobs(w)[0]}`), 0, 0);
    await removeUnusedImages(w.path("~/.tiro"));
    expect(blobs(w)).toEqual([]);
    writer.confirm();
    expect(blobs(w)).toHaveLength(1);

    const cleaning = removeUnusedImages(w.path("~/.tiro"));
    store();
    writer.confirm();
    await cleaning;
    expect(blobs(w)).toEqual([expect.stringMatching(/\.png$/)]);
  });

  function saveOutput(w, name, ageMs, bytes = 1) {
    const time = new Date(Date.now() - ageMs);
    fs.utimesSync(w.write(`~/.tiro/output/thread/${name}`, Buffer.alloc(bytes)), time, time);
  }

  test("saved output goes oldest first once it is too much, but not while it is in use", async ({ w }) => {
    const limits = { maxAgeDays: 7, maxMib: 1 };
    for (const [name, age] of Object.entries({ fresh: 0, recent: DAY_MS, older: 2 * DAY_MS }))
      saveOutput(w, name, age, 400_000);
    const left = () => fs.readdirSync(w.path("~/.tiro/output/thread"));
    await expire(w.path("~/.tiro"), limits, AbortSignal.abort());
    expect(left()).toHaveLength(3);
    await expire(w.path("~/.tiro"), limits, new AbortController().signal);
    expect(left()).toEqual(["fresh", "recent"]);
    await expire(w.path("~/.tiro"), { ...limits, maxMib: 0 }, new AbortController().signal);
    expect(left()).toEqual(["fresh"]);
  });

  test("an open thread expires old output by the config's limit, and a blank one leaves no file", async ({
    w,
  }) => {
    await w.model([], { tables: "[storage]\noutput_max_age_days = 2" });
    saveOutput(w, "kept", DAY_MS);
    saveOutput(w, "old", 3 * DAY_MS);
    const client = await openClient(w);
    await until(() => !w.exists("~/.tiro/output/thread/old"));
    await client.close();
    expect([w.exists("~/.tiro/output/thread/kept"), w.rollouts()]).toEqual([true, []]);
    await expect(openClient(w, { overrides: ["storage.output_max_mib=-1"] })).rejects.toThrow(
      /output_max_mib.*whole number/,
    );
  });
});
