import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { processesWith } from "../support/world.mjs";
import { seesAtRest } from "./support.ts";
import { ctrl, KEYS, TerminalRun } from "./terminal.mjs";

test("the shell gets its terminal back after a suspend, a signal, a crash and a failed start", async ({
  w,
}) => {
  await w.model([say("Hello.")]);
  const crash = w.write("../crash.cjs", 'process.on("SIGUSR2", () => { throw new Error("boom"); });');
  const ui = new TerminalRun(w, ["--norc"], {
    program: "/bin/bash",
    env: { PS1: "shell> ", TIRO: w.agent },
    rows: 60,
  });
  let checks = 0;
  async function expectCookedShell() {
    await ui.sees(/shell>$/);
    ui.type(`stty -a | grep -o ' icanon' | sed 's/$/ ${++checks}/'\r`);
    await ui.sees(`\n icanon ${checks}`, /shell>$/);
    expect(ui.terminal.modes.sendFocusMode).toBe(false);
    expect(ui.terminal.buffer.active.type).toBe("normal");
  }
  const signal = (name) => process.kill(Number(processesWith(`-C\0${w.cwd}`)[0]), name);

  await ui.sees("shell>");
  ui.type(`$TIRO -C ${w.cwd} hi\r`);
  await seesAtRest(ui, "Hello.");
  ui.type("kept", ctrl("z"));
  await ui.sees("Stopped");
  await expectCookedShell();
  ui.type("fg\r");
  await ui.sees("› kept");
  ui.type(ctrl("t"));
  await ui.sees("◆ Transcript");
  signal("SIGTERM");
  await expectCookedShell();

  ui.type(`node -r ${crash} $TIRO -C ${w.cwd}\r`);
  await ui.sees("? for keys");
  signal("SIGUSR2");
  await ui.sees("Error: boom");
  await expectCookedShell();

  ui.type("$TIRO -c tui.notification_method=smoke 'my task'", KEYS.enter);
  await ui.sees("Not sent:\nmy task", /error: .*tui\.notification_method/);
  await expectCookedShell();
});

test.for([
  [[], 1, /needs a terminal.*tiro exec "TASK"/],
  [["fix the bug"], 1, /tiro exec/],
  [["resume"], 1, /tiro exec resume --last/],
  [["resuem"], 2, /Did you mean tiro resume\?/],
  [["fix", "it"], 2, /Put quotes/],
  [["completion", "csh"], 2, /bash, zsh, fish/],
])("without a terminal, tiro %j says what to do", async ([args, code, message], { w }) => {
  expect(await w.run(args)).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(message) });
});

test("bash completes commands, flags and their values", async ({ w }) => {
  const { stdout } = await w.run(["completion"]);
  const complete = (...words) => {
    const script = `${stdout}\nCOMP_WORDS=(tiro "$@"); COMP_CWORD=$#; _tiro; echo "\${COMPREPLY[@]}"`;
    return execFileSync("bash", ["-c", script, "bash", ...words], { encoding: "utf8" }).trim();
  };
  expect(complete("resu")).toBe("resume");
  expect(complete("exec", "--json", "fo")).toBe("fork");
  expect(complete("resume", "--la")).toBe("--last");
  expect(complete("-s", "read")).toBe("read-only");
});
