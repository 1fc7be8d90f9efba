import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellJoin } from "../../src/base/text.ts";
import { diffsOf } from "../../src/frontends/acp/diffs.ts";
import { commandWords, scriptOf } from "../../src/frontends/common/command-words.ts";
import { JsonRpcLines } from "../../src/frontends/common/json-rpc-lines.ts";
import { unifiedHunks } from "../../src/patch/unified-diff.ts";
import { until } from "../support/world.mjs";

const SEEDED = { seed: 1, numRuns: 200 };

function openLines(limits) {
  const input = new PassThrough();
  const output = new PassThrough();
  const lines = new JsonRpcLines(input, output, limits);
  const received = [];
  return { input, output, lines, received, ended: lines.read((message) => received.push(message)) };
}

test("messages survive any chunking, and split only at the newline byte", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\u2028", "\u0085", "\r", "\n") });
  const property = fc.asyncProperty(
    fc.array(fc.record({ text })),
    fc.integer({ min: 1, max: 9 }),
    async (messages, size) => {
      const { input, received, ended } = openLines();
      const bytes = Buffer.from(messages.map((message) => `${JSON.stringify(message)}\r\n`).join(""));
      for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
      input.end();
      await ended;
      expect(received).toEqual(messages);
    },
  );
  await fc.assert(property, SEEDED);
});

test("bad lines get errors, a long one before it ends, and later ones are read", async () => {
  const { input, output, received, ended } = openLines({ lineBytes: 100, unreadBytes: 1000 });
  const codes = [];
  output.on("data", (line) => codes.push(JSON.parse(line).error.code));
  input.write(`{oops\n[]\n\n${"x".repeat(101)}`);
  await until(() => codes.length === 3);
  input.end(`${"x".repeat(500)}\n{"ok":1}\n`);
  await ended;
  expect(codes).toEqual([-32700, -32600, -32600]);
  expect(received).toEqual([{ ok: 1 }]);
});

test("a peer that stops reading is dropped before the output grows without bound", async () => {
  const { output, lines, ended } = openLines({ lineBytes: 100, unreadBytes: 2 ** 20 });
  for (let count = 0; count < 3000; count++) lines.send({ text: "x".repeat(1000) });
  await expect(ended).rejects.toThrow("left 1 MiB of output unread");
  expect(output.writableLength).toBeLessThan(2 ** 20 + 2000);
});

test("a quoted command splits back into its words", () => {
  const word = fc.string({ unit: fc.constantFrom("a", " ", "'", "\\", "$", "\n", '"') });
  fc.assert(
    fc.property(fc.array(word), (words) => void expect(commandWords(shellJoin(words))).toEqual(words)),
    SEEDED,
  );
  expect(scriptOf(shellJoin(["/bin/bash", "-lc", "it's \x1b"]))).toBe("it's \\x1b");
  expect(scriptOf("./bash -lc ls")).toBe("./bash -lc ls");
});

test("a short file's diff gives back both of its versions", () => {
  const line = fc.constantFrom("a", "@@ -1 +1 @@", "-", "\\", "b\r", "c\r@@ ");
  const file = fc
    .tuple(fc.array(line, { maxLength: 3 }), fc.constantFrom("", "\n"))
    .map(([lines, end]) => lines.join("\n") + end);
  const property = fc.property(file, file, (oldText, newText) => {
    fc.pre(oldText !== newText);
    const diff = unifiedHunks(Buffer.from(oldText), Buffer.from(newText));
    const diffs = diffsOf({ path: "/f", kind: { type: "update", move_path: null }, diff });
    expect(diffs).toEqual([{ type: "diff", path: "/f", oldText, newText }]);
  });
  fc.assert(property, SEEDED);
});
