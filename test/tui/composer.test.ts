import { readFileSync, statSync } from "node:fs";
import { expect } from "vitest";
import { PNG, test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { openUi, seesAtRest } from "./support.ts";
import { ctrl, KEYS, pasted, TerminalRun } from "./terminal.mjs";

const counting = (_request, _response, index) => say(`Answer ${index + 1}.`);

test("the composer takes lines, pastes, images, files, an editor's text and shell commands", async ({
  w,
}) => {
  w.write("src/app.js", "one\ntwo\nthree\n");
  w.write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\nSweep first.\n");
  const image = w.write("../shot one.png", PNG);
  const editor = w.write("../editor", '#!/bin/sh\nprintf " and\\tedited" >> "$1"\n', 0o755);
  const { requests } = await w.model(counting);
  const ui = new TerminalRun(w, [], { env: { EDITOR: editor }, rows: 40 });
  const send = async () => {
    const number = requests.length + 1;
    ui.type(KEYS.enter);
    await seesAtRest(ui, `Answer ${number}.`);
    return requests.at(-1).said("user");
  };

  await ui.sees("Ask for anything");
  ui.type("early", ctrl("j"), "\x1b[13;2u", "third");
  await ui.sees("› early\n\n  third");
  expect(await send()).toContain("early\n\nthird");

  const makefile = Array.from({ length: 30 }, (_, i) => `t${i}:\n\techo @src/app.js`).join("\n");
  ui.type(pasted(makefile), pasted(`'${image}'`));
  await ui.sees("› [Pasted 60 lines #1][Image #2]");
  expect(await send()).toContain(makefile);
  expect(requests.at(-1).text).toContain("data:image/png");
  expect(requests.at(-1).text).not.toContain("attached_file");

  ui.type("see @app");
  await ui.sees("› src/app.js");
  expect(ui.screen).not.toContain("applypatch");
  ui.type(KEYS.tab, KEYS.backspace, ":2-3", ctrl("g"));
  await ui.sees("› see @src/app.js:2-3 and␉edited");
  expect(await send()).toContain(
    'and\tedited\n<attached_file name="src/app.js:2-3">\ntwo\nthree\n</attached_file>',
  );

  ui.type("$ti");
  await ui.sees("› $tidy  Tidies up");
  ui.type(KEYS.tab);
  expect(await send()).toContain("Sweep first.");

  await ui.enter("!echo $((6 * 7))");
  await seesAtRest(ui, "│ 42");
  expect(requests).toHaveLength(4);

  // A terminal that does not mark pastes.
  ui.type("第一行\r第二行");
  await ui.sees("─\n› 第一行\n  第二行");
  ui.type(ctrl("c"));
  await ui.sees("Ask for anything");

  ui.type(pasted(w.write("../broken.png", "not an image")));
  await ui.sees("[Image #3]");
  ui.type(KEYS.enter);
  await seesAtRest(ui, /✗ .*broken\.png/s, "─\n› [Image #3]");
  ui.type(KEYS.backspace);
  await ui.enter("/nonsense");
  await ui.sees("There is no command /nonsense", "─\n› /nonsense");
});

test("history reaches back to earlier runs and to Codex, and is private", async ({ w }) => {
  w.write(
    "~/.tiro/prompt-history.jsonl",
    readFileSync(new URL("samples/prompt-history-v1.jsonl", import.meta.url)),
    0o600,
  );
  w.write("~/.codex/history.jsonl", '{"session_id":"s","ts":1,"text":"from codex"}\n{"broken\n');
  await w.model(counting);
  const ui = await openUi(w);
  ui.type(KEYS.up);
  await ui.sees("› two\n  lines");
  ui.type(ctrl("r"), "codex");
  await ui.sees("Earlier prompts", "› from codex");
  ui.type(KEYS.enter);
  await ui.sees("─\n› from codex\n─");
  ui.type(KEYS.enter);
  await seesAtRest(ui, "Answer 1.");

  const path = w.path("~/.tiro/prompt-history.jsonl");
  expect(JSON.parse(w.read(path).trim().split("\n").at(-1))).toMatchObject({
    version: 1,
    text: "from codex",
  });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});
