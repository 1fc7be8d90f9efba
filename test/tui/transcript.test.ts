import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, refuse, say, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { slowAnswer } from "./slow-answer.mjs";
import { cellAt, count, openUi, seesAtRest } from "./support.ts";
import { ctrl, KEYS } from "./terminal.mjs";

const [RED, GREEN, MAGENTA] = [1, 2, 5];
const plan = (...statuses) =>
  call("update_plan", { plan: statuses.map((status, i) => ({ step: `Step ${i + 1}`, status })) });

sandboxTest(
  "a turn shows its thinking, plan, commands, reads and changes, and sums them up",
  async ({ w }) => {
    w.write("app.js", "const a = 1;\n");
    w.write("notes.txt", "only in the full view\n");
    w.commit();
    await w.model([
      [
        { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "**Weighing it**" }] },
        plan("in_progress", "pending"),
      ],
      shell("cat app.js"),
      shell("cat notes.txt"),
      shell("echo sta''rted; until [ -e go ]; do sleep 0.02; done; seq 100 160; exit 3", {
        yield_time_ms: 30_000,
      }),
      patch("*** Update File: app.js", "@@", "-const missing = 1;", "+const a = 3;"),
      patch("*** Update File: app.js", "@@", "-const a = 1;", "+const a = 2;"),
      plan("completed", "completed"),
      say("All set."),
    ]);
    const ui = await openUi(w, ["fix it"], { rows: 60 });
    await ui.sees("Weighing it", "Read app.js, notes.txt", "│ started", "● Step 1", "○ Step 2", "Working");
    w.write("go", "");
    await seesAtRest(ui, "All set.", "✓ Step 2", /Changed .*app\.js.* · [\d.]+s/);

    expect(ui.screen).toMatch(/✗ \$ echo.*\s+exit 3.*\n {2}│ started\n.*… 52 more lines.*│ 160/s);
    expect(ui.screen).toMatch(/! .*const missing|! .*apply_patch/s);
    expect(ui.screen).toContain("✓ Applied app.js  +1 -1\n  1 - const a = 1;\n  1 + const a = 2;");
    expect([cellAt(ui, "1 - const").getFgColor(), cellAt(ui, "1 + const").getFgColor()]).toEqual([
      RED,
      GREEN,
    ]);
    expect(ui.screen).toMatch(/gpt-5\.5 medium · workspace · (main|master) +\d+% context left/);

    const before = ui.text;
    ui.resize(80, 12);
    ui.type(ctrl("t"));
    await ui.sees("◆ Transcript");
    ui.type("/only in");
    await ui.sees("│ only in the full view", "match 1 of 1");
    ui.type(KEYS.enter);
    await ui.sees("n next");
    ui.type("q");
    await ui.sees("context left");
    expect(ui.text).toBe(before);

    await ui.enter("/diff");
    await ui.sees("◆ Changes", "1 + const a = 2;");
    ui.type(KEYS.esc);
    await ui.sees("context left");
    await ui.enter("/undo");
    await ui.sees("Undid turn 1");
    expect(w.read("app.js")).toBe("const a = 1;\n");
  },
);

test("Markdown streams into the scrollback once, and survives any width", async ({ w }) => {
  const answer = slowAnswer();
  await w.model([answer.step]);
  const ui = await openUi(w, ["explain"], { rows: 14 });
  await answer.write("# Title\n\nHalf a sent");
  await ui.sees("  Title\n\n  Half a sent");
  await answer.write(
    "ence.\n\n| 名前 | n |\n|---|--:|\n| 日本語 | 1 |\n| a | 22 |\n\n```ts\nconst x = 1;\n```\n",
  );
  await ui.sees("  名前     n\n  ──────  ──\n  日本語   1\n  a       22", "const x");
  expect(cellAt(ui, "const x").getFgColor()).toBe(MAGENTA);

  ui.type("draft 日本");
  for (const columns of [40, 4, 120]) {
    const written = ui.output.length;
    ui.resize(columns, 14);
    await ui.until(
      () => ui.output.length > written && new RegExp(`^─{${columns - 1}}$`, "m").test(ui.screen),
    );
  }
  await answer.write(Array.from({ length: 40 }, (_, i) => `- item ${i}.\n`).join(""));
  await answer.end();
  await seesAtRest(ui, "• item 39.", "› draft 日本");
  for (const part of ["Half a sentence.", "item 0.", "item 20."]) expect(count(ui.text, part)).toBe(1);
  expect(ui.output).not.toMatch(/\[[23]J/);
});

sandboxTest("escape sequences from the model, a file name and a command are never obeyed", async ({ w }) => {
  const attack = "\x1b]0;owned\x07\x1b[2J\u009b31m";
  await w.model([
    shell(String.raw`printf '\033]0;owned\007\033[2J\033[31mred\n'`),
    patch(`*** Add File: a${attack}.txt`, `+${attack}`),
    say(`Said ${attack} \`${attack}\` [a](${attack}) &#27;[2J`),
  ]);
  const ui = await openUi(w, ["go"], { env: { NO_COLOR: "1" }, columns: 200 });
  await seesAtRest(
    ui,
    String.raw`Said \x1b]0;owned\x07`,
    String.raw`Applied a\x1b]0;owned`,
    String.raw`│ \x1b]0;owned\x07\x1b[2Jred`,
  );
  for (const sequence of ["\x1b]0;", "\x1b[2J", "\u009b"]) expect(ui.output).not.toContain(sequence);
  expect(ui.output.split("\x1b").filter((code) => /^\[([\d;]+;)?[34]\d[\d;]*m/.test(code))).toEqual([]);
});

sandboxTest("Enter steers, Tab queues, Esc stops the command, and a failure loses nothing", async ({ w }) => {
  const wait = (name) =>
    shell(`until [ -e ${w.path(name)} ]; do sleep 0.02; done`, { yield_time_ms: 30_000 });
  const { requests } = await w.model(
    [
      wait("first"),
      say("Steered."),
      wait("never"),
      refuse(500, { message: "disk on fire" }),
      refuse(400, { message: "bad model" }),
      shell("sleep 600", { yield_time_ms: 250 }),
      say("It runs on."),
    ],
    { tables: '[tui]\nnotification_condition = "always"\nnotification_method = "osc9"' },
  );
  const ui = await openUi(w, ["start"], { rows: 50, columns: 120 });
  await ui.sees("○ $ until");
  await ui.enter("later please", KEYS.tab);
  await ui.enter("use tabs");
  await ui.sees("↳ steering use tabs", "↳ queued later please");
  w.write("first", "");
  await ui.sees("Steered.", "› later please", /○ \$ until.*never/);
  expect(requests[1].said("user")).toContain("use tabs");
  expect(requests[1].said("user")).not.toContain("later please");
  expect(ui.output).toContain("\x1b]9;Tiro: Steered.\x07");

  await ui.enter("never mind", KEYS.tab);
  await ui.sees("↳ queued never mind");
  ui.type(KEYS.esc);
  await seesAtRest(ui, "Interrupted", "stopped", "─\n› never mind");
  await until(() => processesWith(w.path("never")).length === 0);

  ui.type(KEYS.enter);
  await seesAtRest(ui, /! .*500.*disk on fire/s, "Retry 1 of", /✗ .*bad model/s, "127.0.0.1");

  await ui.enter("serve");
  await seesAtRest(ui, "It runs on.", "1 command running");
  await ui.enter("/ps");
  await ui.sees(/\d+ {2}sleep 600/);
  await ui.enter("/stop");
  await ui.sees("Stopped 1 command");
  await ui.lacks("command running");
});
