import { statSync, symlinkSync } from "node:fs";
import { stripVTControlCharacters as plain } from "node:util";
import fc from "fast-check";
import { expect } from "vitest";
import { inputOf } from "../../src/frontends/tui/composer/input.ts";
import { appendHistory, readHistory } from "../../src/frontends/tui/composer/prompt-history.ts";
import { widthOf } from "../../src/frontends/tui/layout.ts";
import { Palette } from "../../src/frontends/tui/terminal/palette.ts";
import { scriptOf } from "../../src/frontends/tui/transcript/command.ts";
import { itemLines } from "../../src/frontends/tui/transcript/items.ts";
import { MarkdownStream, markdownLines } from "../../src/frontends/tui/transcript/markdown.ts";
import { parseDiff } from "../../src/frontends/tui/transcript/parse-diff.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

const PIECES = [
  "\n",
  "\n",
  "\n\n",
  "\r\n",
  " ",
  "word",
  "日本語",
  "👩‍💻",
  "# ",
  "- ",
  "1. ",
  "> ",
  "**",
  "`",
  "\n```js\n",
  "\n```\n",
  "/*",
  "$x^2$",
  "\n$$\n",
  "\n```mermaid\ngraph TD\na --> b[日本語]\n",
  "|",
  "\n| a | b |\n|-|-:|\n",
  "[a](b)",
  "\t",
  "\x1b[2J",
  "\x9b",
  "\r",
];
const markdown = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 60, size: "max" })
  .map((pieces) => pieces.join(""));
const SEEDED = { seed: 8, numRuns: 300 };

test("Markdown looks the same however it is cut up, fits its width and carries no control character", () => {
  const property = fc.property(
    markdown,
    fc.integer({ min: 1, max: 9 }),
    fc.integer({ min: 24, max: 80 }),
    (text, size, width) => {
      const stream = new MarkdownStream();
      const [lines, previews] = [[], []];
      for (let start = 0; start < text.length; start += size) {
        lines.push(...stream.push(text.slice(start, start + size), width));
        previews.push(...stream.preview(width));
      }
      lines.push(...stream.end(width));
      expect(lines).toEqual(markdownLines(text, width));
      expect(lines.filter((line) => widthOf(line) > width)).toEqual([]);
      const bare = [...lines, ...previews].join("").replace(/\p{Cc}\[[\d;]*m/gu, "");
      expect(bare).not.toMatch(/\p{Cc}/u);
    },
  );
  fc.assert(property, SEEDED);
});

test("a table too wide for its columns loses no cell", () => {
  const lines = markdownLines("| Name | Meaning | Default |\n|-|-|-|\n| alpha | the first | on |", 20);
  expect(lines.map(plain)).toEqual(["• Name: alpha", "  Meaning: the first", "  Default: on"]);
});

test("a comment keeps its colour over several lines, and no longer", () => {
  const [, inside, after] = markdownLines("```js\n/* a\nconst b */\nconst c\n```", 40);
  expect(inside).toBe("  \x1b[2mconst b */\x1b[22m");
  expect(after).toContain("\x1b[35mconst");
});

test("a diff's own lines cannot pass for its headers", () => {
  const diff =
    'diff --git "a/\\303\\251" "b/\\303\\251"\n--- x\n+++ x\n@@ -1 +1,2 @@\n--- a/fake\n+++ b/fake\n+@@ -1 +1 @@\n';
  const [file, ...others] = parseDiff(diff);
  expect([file.path, file.rows.map(({ sign }) => sign), others]).toEqual(["é", ["-", "+", "+"], []]);
});

test("only a system shell is left out of a command", () => {
  expect(scriptOf(String.raw`/bin/bash -lc 'echo '\''a'\'''`)).toBe("echo 'a'");
  for (const command of ["./bin/bash -lc ls", "/project/bin/sh -c ls", "/bin/sh -c 'a' 'b'"])
    expect(scriptOf(command)).toBe(command);
});

test.for([
  [
    {
      type: "mcpToolCall",
      server: "docs",
      tool: "find",
      arguments: { q: 1 },
      status: "completed",
      result: { content: [{ type: "text", text: "found" }, { type: "image" }] },
    },
    '✓ docs.find {"q":1}\n  │ found\n  │ [image]',
  ],
  [
    {
      type: "mcpToolCall",
      server: "docs",
      tool: "find",
      arguments: {},
      status: "failed",
      result: null,
      error: { message: "down" },
    },
    "✗ docs.find {}\n  │ down",
  ],
  [
    {
      type: "dynamicToolCall",
      namespace: null,
      tool: "t",
      arguments: {},
      status: "declined",
      contentItems: null,
    },
    "✗ t refused {}",
  ],
  [
    {
      type: "fileChange",
      status: "failed",
      changes: [{ path: "/w/a", kind: { type: "update", move_path: "/w/b" }, diff: "" }],
    },
    "✗ Failed a → b",
  ],
  [{ type: "plan", text: "- one" }, "◆ Proposed plan\n\n  • one"],
  [{ type: "webSearch", query: "node pty" }, "· Web node pty"],
  [{ type: "imageView", path: "/w/a.png" }, "· Read a.png"],
  [
    { type: "imageGeneration", status: "completed", prompt: "a cat", savedPath: "/w/cat.png" },
    "✓ Image a cat → cat.png",
  ],
  [{ type: "somethingNew", id: "1", count: 2 }, "· something new\n  │ count: 2"],
])("an item is drawn: %j", ([item, expected]) => {
  expect(plain(itemLines(item, { width: 60, cwd: "/w", isFull: false }).join("\n"))).toBe(expected);
});

test("nothing but a colour reaches the terminal from a line that was not made safe", () => {
  expect(new Palette({}).apply("\x1b[1ma\x1b]52;c;eA==\x07\x9b2J")).toBe(
    "\x1b[1ma\\x1b]52;c;eA==\\x07\\u009b2J\x1b[0m",
  );
});

test("@ attaches nothing hidden, nothing from outside the folder, and nothing binary", async ({ w }) => {
  w.write("private/key", "key");
  w.write("private/key.png", "key");
  await w.model([], {
    top: 'default_permissions = "dev"',
    tables: `[permissions.dev]\nextends = ":workspace"\nfilesystem = { "${w.path("private")}" = "deny" }`,
  });
  const { thread, next } = await openClient(w);
  w.write("../secret", "key");
  w.write("data.bin", "a\0b");
  w.write("a b.txt", "fine");
  symlinkSync(w.path("../secret"), w.path("link"));
  const draft = {
    text: '@private/key @private/key.png @private @link @../secret @data.bin @missing me@a.test @"a b.txt"',
    attachments: new Map(),
  };
  expect((await inputOf(draft, thread, true)).slice(1)).toEqual([
    { type: "text", text: '<attached_file name="a b.txt">\nfine\n</attached_file>' },
  ]);
  expect((await next("warning")).message).toMatch(/@private.key is not attached.*the sandbox hides it/);
});

test("the history stays private and within its bound, and keeps the newest prompts", ({ w }) => {
  const homes = { tiro: w.path("~/.tiro"), codex: w.path("~/.codex") };
  for (let index = 0; index < 50; index++) appendHistory(homes, `prompt ${index}`, 1000);
  const { size, mode } = statSync(`${homes.tiro}/prompt-history.jsonl`);
  expect([size <= 1000, mode & 0o777]).toEqual([true, 0o600]);
  expect(readHistory(homes).slice(-9)).toEqual(
    Array.from({ length: 9 }, (_, index) => `prompt ${41 + index}`),
  );
});
