import { readdirSync } from "node:fs";
import { parse } from "smol-toml";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { cellAt, openUi, READY, seesAtRest } from "./support.ts";
import { ctrl, KEYS } from "./terminal.mjs";

/** As the kitty protocol sends it, so that the next key cannot be taken for part of it. */
const ESC = "\x1b[27u";
const F = { 2: "\x1bOQ", 3: "\x1bOR", 5: "\x1b[15~" };

const counting = (_request, _response, index) => say(`Answer ${index + 1}.`);
const savedTui = (w) => parse(w.read("~/.tiro/config.toml")).tui;
const copied = (text) => `\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`;

test("the config's keys hold, a bad entry only warns, and /keymap changes one for good", async ({ w }) => {
  const tables = `
[tui.keymap]
composer.submit = "ctrl-x enter"
chat.next_permission_mode = "f5"
global.copy = "hyper-c"`;
  const { requests } = await w.model(counting, { tables });
  const ui = await openUi(w, ["-s", "read-only"], { rows: 50, columns: 110 });
  await ui.sees("tui.keymap.global.copy is left out");
  ui.type("one", KEYS.enter);
  await ui.sees("› one\n\n─");
  ui.type("two", ctrl("x"));
  await ui.sees("── ctrl+x ─");
  ui.type(KEYS.enter);
  await seesAtRest(ui, "Answer 1.");
  expect(requests[0].said("user")).toContain("one\ntwo");
  ui.type(F[5]);
  await ui.sees("Permissions: workspace");

  const rebind = async (key) => {
    await ui.enter("/keymap");
    await ui.sees("Actions and their keys");
    ui.type("open_transcript", KEYS.enter);
    await ui.sees("Use another key");
    ui.type("1");
    await ui.sees("Press the key for global.open_transcript");
    ui.type(key, KEYS.enter);
  };
  await rebind(F[5]);
  await ui.sees("Nothing has changed: f5 is already the key of");
  ui.type(ctrl("c"));
  await rebind(F[2]);
  await ui.sees("global.open_transcript: f2");
  expect(savedTui(w).keymap.global).toEqual({ open_transcript: ["f2"] });
  await ui.sees("global.open_warnings: no key");
  ui.type("?");
  await ui.sees(/ctrl\+x enter +Send/, /f2 +The whole transcript/);
  ui.type(F[2]);
  await ui.sees("◆ Transcript");
});

test("Vim's keys edit the draft, and Esc still interrupts", async ({ w }) => {
  await w.model(() => new Promise(() => {}), {
    tables: "[tui]\nvim_mode_default = true",
  });
  const ui = await openUi(w);
  await ui.sees("── INSERT ─");
  ui.type("fix the old bug", ESC, "bbve");
  await ui.sees("── VISUAL ─");
  await ui.until(() => cellAt(ui, "old").isInverse());
  ui.type("cnew", ESC);
  await ui.sees("› fix the new bug\n── NORMAL ─");
  ui.type(KEYS.enter);
  await ui.sees("esc to interrupt", "── INSERT ─");
  ui.type("later", ESC, "x");
  await ui.sees("› late\n── NORMAL ─", "esc to interrupt");
  ui.type(ESC);
  await ui.sees("Interrupted");

  ui.type("ddk");
  await ui.sees("─\n› fix the new bug\n");
  ui.type(KEYS.enter);
  await ui.sees("esc to interrupt");
  ui.type(ESC);
  await ui.sees(/Interrupted.*Interrupted/s);
  await ui.enter("/vim");
  await ui.lacks("INSERT");
});

test("a preset is saved and entered, /mention lists files, and /copy offers a code block", async ({ w }) => {
  w.write("src/app.js", "");
  const answer = "Run this:\n\n```sh\nnpm test\n```";
  const { requests } = await w.model([say(answer)], { tables: '[tui.presets.0]\ninput = "/effort low"' });
  const ui = await openUi(w);
  ui.type(ctrl("o"));
  await ui.sees("no answer to copy", "Ask for anything");

  const pick = async (digit) => {
    ui.type(ctrl("x"), "p");
    await ui.sees("/effort low (0)", READY);
    ui.type(digit);
  };
  ui.type("how to test");
  await pick("2");
  await ui.sees("Preset 2", "enter confirm");
  ui.type("?", KEYS.enter);
  await ui.sees("Saved tui.presets.2.input");
  expect(savedTui(w).presets).toEqual({ 2: { input: "how to test?" } });
  await pick("0");
  await ui.sees(/ low · /);
  await pick("2");
  await seesAtRest(ui, "npm test", "─\n› how to test\n");
  expect(requests[0].said("user")).toContain("how to test?");

  ui.type(ctrl("c"));
  await ui.enter("/copy");
  await ui.sees("The whole answer", /npm test +sh code, 1 line/);
  ui.type("2");
  await ui.sees("Sent the sh code");
  expect(ui.output).toContain(copied("npm test"));
  ui.type(ctrl("o"));
  await ui.until(() => ui.output.includes(copied(answer)));

  await ui.enter("/mention app");
  await ui.sees("› @app", "› src/app.js");
});

test("/permissions takes what Codex saves in a preset, and still asks before full access", async ({ w }) => {
  await w.model([]);
  const ui = await openUi(w, [], { columns: 120 });
  await ui.enter("/permissions :read-only --approval-policy=never --reviewer=user");
  await ui.sees("Permissions: read-only, never asks");
  await ui.enter("/permissions :danger-full-access --approval-policy=on-request");
  await ui.sees("Turn the sandbox off?");
  ui.type("n");
  await ui.lacks("Turn the sandbox off?");
  await ui.enter("/permissions :workspace --reviewer=nobody");
  await ui.sees(/✗ .*approvals_reviewer/s, "· read-only, never asks");
});

test("keys reach the sent draft, the search, the side question and the other threads", async ({ w }) => {
  await w.model(counting);
  const ui = await openUi(w, ["first"]);
  await seesAtRest(ui, "Answer 1.");
  await ui.enter("second");
  await seesAtRest(ui, "Answer 2.");
  const visit = async (keys, ...wanted) => {
    ui.type(keys);
    await ui.sees(...wanted);
    ui.type(ESC);
    await seesAtRest(ui, "Ask for anything");
  };
  ui.type("\x1f");
  await ui.sees("─\n› second\n");
  ui.type(ctrl("c"));
  await visit(`${ctrl("x")}s`, "Ask on the side");
  await visit("\x1b[47;5u", "Ask on the side");
  await visit("\x1b[D", "Resume a thread");
  await visit(ctrl("s"), "Earlier prompts", "  second\n› first");
  await visit(`${F[3]}answer\r`, "◆ Transcript", "match 1 of 2");

  // Once there is a draft, the same keys edit it.
  ui.type("ac", "\x1b[D", "b");
  await ui.sees("› abc");
  ui.type("\x1f", "\x1f", "\x1bZ", "-");
  await ui.sees("› a-c\n");
});

test("an editor's text that is over the limit stays in its file", async ({ w }) => {
  const editor = w.write("../editor", '#!/bin/sh\nhead -c 1048577 /dev/zero > "$1"\n', 0o755);
  await w.model([]);
  const ui = await openUi(w, [], { env: { EDITOR: editor }, columns: 200 });
  ui.type("kept", ctrl("g"));
  await ui.sees("larger than 1 MiB", "› kept");
  expect(readdirSync(w.path("~/.tiro")).filter((name) => name.startsWith("draft-"))).toHaveLength(1);
});
