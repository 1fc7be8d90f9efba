import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Composer } from "../../src/frontends/tui/composer/composer.ts";
import { defaultBindings, MAIN_CONTEXTS } from "../../src/frontends/tui/keys/actions.ts";
import { Keymap } from "../../src/frontends/tui/keys/keymap.ts";
import { readKeymap } from "../../src/frontends/tui/keys/read-keymap.ts";
import { partsOf } from "../../src/frontends/tui/slash/copy.ts";
import { KeyReader, MAX_PASTE_MIB, OVERSIZED_PASTE } from "../../src/frontends/tui/terminal/keys.ts";
import { ctrl, pasted } from "./terminal.mjs";

function pressesOf(table, ...chunks) {
  const keymap = new Keymap();
  keymap.bindings = readKeymap(table).bindings;
  const presses = [];
  const reader = new KeyReader({ key: (key) => presses.push(...keymap.read(key, MAIN_CONTEXTS)) });
  for (const chunk of chunks) reader.read(chunk);
  return presses;
}

const firstActions = (table, ...chunks) =>
  pressesOf(table, ...chunks).map(({ actions, text }) => actions[0] ?? text);

test.for([
  ["\x1bZ", "composer.redo"],
  ["\x1b[122;4u", "composer.redo"],
  ["\x1b[18;2~", "composer.redo"],
  ["\x1bOR", "global.find_transcript"],
  ["\x1b[13~", "global.find_transcript"],
  ["\x1b[19~", "chat.toggle_voice"],
  ["\x1b[47;5u", "global.toggle_side_conversation"],
  ["\x1b[45;5u", "composer.undo"],
  ["\x1b[1;3D", "chat.previous_agent"],
  ["\x1br", "global.toggle_raw_output"],
  ["\x1b\r", "editor.insert_newline"],
  ["\x13", "composer.history_search_next"],
])("%j is %s", ([bytes, action]) => {
  expect(firstActions({}, bytes)).toEqual([action]);
});

test("a binding takes its key from a default, in any of Codex's spellings", () => {
  const table = {
    global: {
      submit: "Control-Return",
      copy: ["ctrl-t", "ctrl-g ctrl-g", "leader shift-c"],
      leader: "ctrl-q",
    },
    editor: { move_left: ["left", "option-h"], kill_line_end: [] },
  };
  expect(readKeymap(table).problems.size).toBe(0);
  expect(readKeymap(table).bindings.get("global.open_transcript")).toEqual([]);
  expect(firstActions(table, "\x1b[13;5u", "\r", ctrl("t"), ctrl("o"), "\x1b[D", ctrl("k"))).toEqual([
    "composer.submit",
    "editor.insert_newline",
    "global.copy",
    undefined,
    "global.open_agents",
    undefined,
  ]);
  const chords = [ctrl("g"), ctrl("g"), ctrl("q"), "C", ctrl("q"), "p", ctrl("q"), "z"];
  expect(firstActions(table, ...chords)).toEqual([
    "global.copy",
    "global.copy",
    "chat.open_presets",
    undefined,
    "z",
  ]);
});

test("the byte that Ctrl+/ shares with Ctrl+- stops undoing once the user gives Ctrl+/ a job", () => {
  const actionsOf = (table) => pressesOf(table, "\x1f")[0].actions;
  expect(actionsOf({})).toContain("composer.undo");
  expect(actionsOf({ global: { toggle_side_conversation: "ctrl-/" } })).toEqual([
    "global.toggle_side_conversation",
  ]);
});

test.for([
  ["global.hide_pane", "f5", "no such action"],
  ["global.copy", 5, "takes a key"],
  ["global.copy", "hyper-k", '"hyper-k" is not like'],
  ["global.copy", "f5 f6 f7", "is not like"],
  ["global.copy", "y", "needed for typing"],
  ["global.copy", "ctrl-c", "cannot be given another use"],
  ["approval.approve", "esc", "esc can only"],
  ["list.accept", ["space", "escape"], "esc can only"],
  ["composer.submit", [], "keeps enter"],
  ["chat.toggle_voice", "f4 v", "already the key of composer.undo"],
])("%s = %j is left out, and the rest holds", ([path, keys, why]) => {
  const [context, name] = path.split(".");
  const table = { composer: { undo: "f4" } };
  table[context] = { ...table[context], [name]: keys };
  const { bindings, problems } = readKeymap(table);
  expect([...problems]).toEqual([[path, expect.stringContaining(why)]]);
  expect(bindings).toEqual(defaultBindings().set("composer.undo", ["f4"]));
});

test("the defaults, written out as a config, are the defaults", () => {
  const table = {};
  for (const [action, keys] of defaultBindings()) {
    const [context, name] = action.split(".");
    table[context] = { ...table[context], [name]: keys };
  }
  expect(readKeymap(table).problems).toEqual(new Map());
  expect(readKeymap(table).bindings).toEqual(defaultBindings());
});

test("whatever the config holds, a draft can be sent", () => {
  const keys = fc.oneof(fc.constantFrom("enter", "enter x", "tab", "leader a", []), fc.jsonValue());
  const actions = fc.dictionary(fc.constantFrom("submit", "queue", "leader", "copy", "__proto__"), keys);
  const table = fc.oneof(fc.dictionary(fc.constantFrom("global", "composer"), actions), fc.jsonValue());
  const holds = (value) => readKeymap(value).bindings.get("composer.submit").length > 0;
  fc.assert(fc.property(table, holds), { seed: 1 });
});

test("the manual names every action", () => {
  const manual = readFileSync(new URL("../../docs/keys.md", import.meta.url), "utf8");
  const missing = [...defaultBindings().keys()].filter(
    (action) => !action.startsWith("vim_") && !manual.includes(`${action.split(".")[1]}\``),
  );
  expect(missing).toEqual([]);
});

test("undo takes back a word at a time, and redo holds until the next change", () => {
  const composer = new Composer();
  const after = (...chunks) => {
    for (const press of pressesOf({}, ...chunks)) composer.key(press);
    return composer.field.text;
  };
  expect(after("one two", ctrl("w"), "\x1bz")).toBe("one two");
  expect(after("\x1bz", "\x1bz")).toBe("");
  expect(after("\x1bZ", "\x1bZ")).toBe("one two");
  expect(after("!", "\x1bZ")).toBe("one two!");
});

test("a paste over the limit is dropped whole, wherever its marks are split", () => {
  const lines = Array(MAX_PASTE_MIB * 16 + 1).fill("x\r".repeat(2 ** 15));
  const presses = pressesOf({}, "\x1b[20", "0~", ...lines, "\x1b[20", `1~a${pasted("small")}`);
  expect(presses.map(({ name, text }) => text?.slice(0, 9) ?? name)).toEqual([OVERSIZED_PASTE, "a", "small"]);
});

test("the parts of an answer come without the marks around them", () => {
  const answer = "> a\n> b\n\n1. Run:\n   ````sh\n   ls\n     ```\n   > x\n   ````\n```\nopen";
  expect(partsOf(answer)).toEqual([
    { name: "quotation", text: "a\nb" },
    { name: "sh code", text: "ls\n  ```\n> x" },
    { name: "code", text: "open" },
  ]);
});
