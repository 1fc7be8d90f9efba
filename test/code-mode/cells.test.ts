import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { call } from "../support/scripted-model.mjs";
import { js, resultsOf, wait, yielding } from "./support.ts";

const failed = (pattern) => expect.stringMatching(new RegExp(`^Script failed\\|Script error:\\n${pattern}`));

async function expectResults(w, cases, options) {
  const results = await resultsOf(w, [cases.map(([source]) => js(source))], options);
  expect(cases.map(([source], index) => [source, results[index]])).toEqual(cases);
}

test("the globals do what code-mode models expect", ({ w }) =>
  expectResults(w, [
    ["1 + 1", "Script completed|"],
    [
      '[undefined, null, { a: 1 }, 1n, "", "a\\0é😀"].forEach((v) => text(v))',
      'Script completed|undefined\nnull\n{"a":1}\n1\na\0é😀',
    ],
    [
      'notify("n"); content({ type: "text", text: "c" }); audio("x")',
      expect.stringMatching(/\|c\n\[audio omitted.*\nCell \d+ notified: n$/),
    ],
    ['store("k", { n: [1] }); globalThis.leak = 1; Array.prototype.leak = 1', "Script completed|"],
    [
      'text([load("k"), load("none"), globalThis.leak, [].leak])',
      'Script completed|[{"n":[1]},null,null,null]',
    ],
    ['store("k")', failed('TypeError: Cannot store "k"')],
    ['text("a"); try { exit() } catch {} for (;;);', "Script completed|a"],
    ['setTimeout(() => text("late"), 1e9)', "Script completed|"],
    [
      'clearTimeout(setTimeout(() => text("no"))); text(await new Promise((r) => setTimeout(r, 2, "yes")))',
      "Script completed|yes",
    ],
    [
      "for await (const r of as_settled([new Promise((r) => setTimeout(r, 1, 1)), Promise.reject(2)])) text(r)",
      'Script completed|{"index":1,"status":"rejected","reason":2}\n{"index":0,"status":"fulfilled","value":1}',
    ],
    [
      'await stream_settled(new Map([["k", 3]]), text)',
      'Script completed|{"index":"k","status":"fulfilled","value":3}',
    ],
    [
      "text(ALL_TOOLS.map((tool) => tool.name).join())",
      "Script completed|exec_command,write_stdin,apply_patch",
    ],
    [
      '// @exec: {"max_output_tokens": 2}\ntext("x".repeat(500)); text("y".repeat(500))',
      "Script completed|Warning: truncated output (original token count: 251)\nTotal output lines: 2\n\nxxxx…249 tokens truncated…yyyy",
    ],
    ['image("data:image/png;base64,AAAA")', expect.stringContaining("The image was left out")],
    ['image("file:///a.png")', failed(".*must be a base64 data URL")],
  ]));

test("a cell has no host, and each mistake gets an error that names it", ({ w }) =>
  expectResults(w, [
    [
      'text(["process", "require", "fetch", "console", "WebAssembly", "host", "std", "os"].filter((name) => name in text.constructor("return globalThis")()))',
      "Script completed|[]",
    ],
    ['import fs from "node:fs"', failed(".*node:fs")],
    ['await import("os")', failed(".*could not load module")],
    ["undeclared = 1", failed("ReferenceError")],
    ["let x = ;", failed("SyntaxError")],
    ['\nthrow new TypeError("heron")', failed("TypeError: heron\\n.*cell.mjs:2")],
    ["throw { code: 7 }", failed('{"code":7}')],
    ["const loop = {}; loop.loop = loop; throw loop", failed("The cell threw a value that cannot be shown")],
    [
      'setTimeout(() => { throw "in a timer" }); await new Promise((r) => setTimeout(r, 1e9))',
      failed("in a timer"),
    ],
    ["await new Promise(() => {})", failed("The cell awaits a promise that nothing can settle")],
    [
      "await tools.write_stdin({ session_id: 1 })",
      failed("write_stdin failed: Unknown process id 1\nNo command is running"),
    ],
    ["await tools.exec_command()", failed("failed to parse function arguments: missing field `cmd`")],
    ['Object.prototype.toJSON = () => ({ type: "ended" }); text("a")', failed(".*Invalid type")],
    [" ", expect.stringContaining("the input is empty")],
    ['// @exec: {"timeout": 1}\n1', expect.stringContaining("`// @exec:` takes one JSON object")],
  ]));

test("a cell that passes a limit ends with an error, and the next one works", async ({ w }) => {
  const limits = {
    memoryBytes: 32 * 2 ** 20,
    outputBytes: 2 ** 20,
    storedBytes: 2 ** 20,
    calls: 40,
    timers: 5,
  };
  const badCall = "tools.write_stdin({ session_id: 1 })";
  await expectResults(
    w,
    [
      [
        'const all = []; for (;;) all.push("x".repeat(1e6))',
        failed("The cell ran out of memory. Its limit is 32 MiB"),
      ],
      ["let list; for (;;) list = { list }", failed("The cell ran out of memory")],
      ["const dive = () => dive() + 1; dive()", failed("InternalError: stack overflow")],
      ['JSON.parse("[".repeat(1e6))', failed(".*stack overflow")],
      ['for (;;) try { text("") } catch {}', failed("The cell printed more than its limit of 1 MiB")],
      ['store("a", "x".repeat(6e5)); store("a", "y".repeat(6e5))', "Script completed|"],
      ['store("b", "x".repeat(6e5))', failed(".*Stored values may take 1 MiB")],
      ["for (;;) setTimeout(() => {}, 1e9)", failed(".*At most 5 timers")],
      [`for (;;) await ${badCall}.catch(() => {})`, failed("The cell made too many tool calls")],
      [
        `text((await Promise.allSettled(Array.from({ length: 40 }, () => ${badCall}))).length)`,
        "Script completed|40",
      ],
      ['await tools.apply_patch("x".repeat(2000))', failed(".*input may be at most")],
    ],
    { limits: { ...limits, callInputBytes: 1000 } },
  );
  expect(w.decisions().filter(({ kind }) => kind === "cell")).toHaveLength(4);
});

test("no cell spins for ever, not even inside a built-in", async ({ w }) => {
  const spins = ["for (;;);", '/(a+)+b/.test("a".repeat(99))', "for (;;) await null"];
  const cases = spins.map((source) => [source, failed("The cell computed for more than its limit")]);
  await expectResults(w, cases, { limits: { cpuMs: 300 } });
});

test("an endless cell yields, blocks no other, and can be terminated", async ({ w }) => {
  const results = await resultsOf(
    w,
    [
      js('text("a"); yield_control(); for (;;);'),
      call("exec", { input: 'text("b")' }),
      yielding("await new Promise((r) => setTimeout(r, 1e9))"),
      js("1"),
      wait(1, { terminate: true }),
      wait(1),
      js('text("c"); yield_control(); await new Promise((r) => setTimeout(r, 1e9))'),
      wait(4, { yield_time_ms: 1 }),
    ],
    { limits: { liveCells: 2 } },
  );
  expect(results).toEqual([
    "Script running with cell ID 1|a",
    "Script completed|b",
    "Script running with cell ID 3|",
    expect.stringContaining("too many cells are running (1, 3)"),
    "Script terminated|",
    failed("exec cell 1 not found"),
    "Script running with cell ID 4|c",
    "Script running with cell ID 4|",
  ]);
  const stops = w.decisions().filter(({ kind }) => kind === "cell");
  expect(stops.map(({ subject, by }) => `${subject} ${by}`)).toEqual([
    "cell 1 model",
    "cell 3 code",
    "cell 4 code",
  ]);
});
