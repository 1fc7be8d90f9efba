// samples/codex/compaction.jsonl.zst is compaction.jsonl as Codex 0.177.3 compressed it.
import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { fileLines } from "../../src/store/file-lines.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";

const PLAIN = fs.readFileSync(`${import.meta.dirname}/samples/codex/compaction.jsonl`);
const PACKED = fs.readFileSync(`${import.meta.dirname}/samples/codex/compaction.jsonl.zst`);
const { id } = JSON.parse(PLAIN.toString().split("\n")[0]).payload;
const PATH = `~/.codex/sessions/2026/12/25/rollout-2026-12-25T11-22-30-${id}.jsonl`;
const query = { type: "named", idOrName: id };

/** A zstd frame with a window of 128 KiB. A block is bytes as they are, or one byte and how often it repeats. */
function frame(blocks) {
  const encoded = blocks.flatMap((block, index) => {
    const [bytes, type, size] = Array.isArray(block)
      ? [Buffer.from(block[0]), 1, block[1]]
      : [block, 0, block.length];
    const header = Buffer.alloc(3);
    header.writeUIntLE(size * 8 + type * 2 + Number(index === blocks.length - 1), 0, 3);
    return [header, bytes];
  });
  return Buffer.concat([Buffer.from("28b52ffd0038", "hex"), ...encoded]);
}

test("a compressed thread is listed once, read and resumed as the plain one is", async ({ w }) => {
  const engine = engineOf(w);
  const plain = w.write(PATH, PLAIN);
  const { turns } = await engine.request("readThread", { query });
  const packed = w.write(`${PATH}.zst`, PACKED);
  expect((await engine.request("listThreads", {})).threads).toMatchObject([{ id, path: plain }]);

  fs.rmSync(plain);
  expect((await engine.request("listThreads", {})).threads).toMatchObject([{ id, path: packed }]);
  expect(await engine.request("readThread", { query })).toMatchObject({ turns, warnings: [] });

  await w.model([say("ok")]);
  const client = await openClient(w, {}, { start: { type: "resume", query } });
  await client.turn();
  await client.close();
  expect((await engine.request("readThread", { query })).turns.slice(0, -1)).toEqual(turns);
  expect(fs.readFileSync(packed)).toEqual(PACKED);
});

test("its lines are those of the plain file, wherever the blocks end", ({ w }) => {
  const block = fc.oneof(
    fc.string({ unit: fc.constantFrom("a", "\n", "é"), minLength: 1 }),
    fc.constant("x".repeat(5000)),
  );
  const property = fc.property(fc.array(block, { minLength: 1 }), fc.nat(), (texts, shift) => {
    const bytes = Buffer.from(texts.join(""));
    const cut = 1 + (shift % bytes.length);
    const blocks = [bytes.subarray(0, cut), bytes.subarray(cut)].filter(({ length }) => length > 0);
    expect([...fileLines(w.write("a.zst", frame(blocks)))]).toEqual([...fileLines(w.write("a", bytes))]);
  });
  fc.assert(property, { seed: 5, numRuns: 60 });
});

test.for([
  ["is cut short", PACKED.subarray(0, 2000), /cannot be unpacked/],
  ["is no zstd", PLAIN, /cannot be unpacked/],
  ["unpacks to one endless line", frame(Array(2100).fill(["a", 2 ** 17])), /a line is longer than 256 MiB/],
])("one that %s is refused by name, and hides no other", async ([, bytes, reason], { w }) => {
  const path = w.write(`${PATH}.zst`, bytes);
  const failure = await engineOf(w)
    .request("readThread", { query })
    .catch((error) => error);
  expect(failure.message).toContain(path);
  expect(failure.message).toMatch(reason);
  expect((await engineOf(w).request("listThreads", {})).threads).toEqual([]);
});
