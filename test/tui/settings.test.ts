import { rmSync } from "node:fs";
import { parse } from "smol-toml";
import { expect } from "vitest";
import { Palette } from "../../src/frontends/tui/terminal/palette.ts";
import { themeColours } from "../../src/frontends/tui/terminal/themes.ts";
import { engineOf } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { cellAt, openUi, READY, seesAtRest } from "./support.ts";
import { ctrl, KEYS } from "./terminal.mjs";

const LEFT = "\x1b[D";
const saved = (w) => parse(w.read("~/.tiro/config.toml"));

test("Codex's status line and title are shown, and their lists change them", async ({ w }) => {
  const tables = `[tui]
status_line = ["project", "weekly-limit", "modle", "context-remaining"]
terminal_title = ["status", "model"]
theme = 7`;
  await w.model([], { tables });
  const ui = await openUi(w, ["-s", "danger-full-access"], { rows: 50 });
  await ui.sees(/\n {2}full access · project +\? for keys/);
  expect(ui.output).toContain("\x1b]2;Ready · gpt-5.5\x07");
  await ui.enter("/warnings");
  await ui.sees(
    /› \/warnings\n\n! The setting tui.theme must be string.*\n! tui.status_line has no item modle/,
  );
  expect(ui.text).not.toContain("weekly-limit");

  await ui.enter("/statusline");
  await ui.sees("[x] project-name");
  ui.type(" ", KEYS.esc);
  await ui.lacks("space tick");
  expect(w.exists("~/.tiro/config.toml")).toBe(false);
  await ui.enter("/statusline");
  await ui.sees("[x] project-name");
  ui.type(KEYS.down, KEYS.down, " ", LEFT);
  await ui.sees("full access · project · gpt-5.5");
  ui.type(KEYS.enter);
  await ui.sees("Saved tui.status_line", /─\n {2}full access · project · gpt-5.5/);
  expect(saved(w).tui.status_line).toEqual(["project-name", "model-with-reasoning", "context-remaining"]);
  await ui.enter("/title default");
  await ui.until(() => ui.output.includes("\x1b]2;Tiro · project\x07"));
});

test("/theme colours what is printed, and /raw prints it for copying", async ({ w }) => {
  const long = "word ".repeat(30).trim();
  await w.model([say("```js\nconst a = 1\n```"), say(`**Bold** ${long}`)]);
  const ui = await openUi(w, [], { rows: 50 });
  await ui.enter("/theme");
  await ui.sees("dracula", READY);
  expect(cellAt(ui, "const sum").getFgColor()).toBe(0xdc8cc3);
  ui.type("6");
  await ui.sees("Saved tui.theme");
  await ui.enter("one");
  await seesAtRest(ui, "const a = 1");
  expect(cellAt(ui, "const a").getFgColor()).toBe(0xff79c6);

  await ui.enter("/raw");
  await ui.sees("\n```js\nconst a = 1\n```", "raw output");
  await ui.enter("two");
  await seesAtRest(ui, "\n**Bold** word");
  expect(ui.output).toContain(`**Bold** ${long}\r`);
  await ui.enter("/raw off");
  await ui.sees("\n  Bold word");
});

test("a theme fits the terminal's colours, and yields to NO_COLOR", () => {
  const inRed = (env) =>
    Object.assign(new Palette(env), { theme: themeColours("dracula") }).apply("\x1b[31ma");
  expect(inRed({})).toBe("\x1b[38;5;203ma\x1b[0m");
  expect(inRed({ NO_COLOR: "1" })).toBe("a\x1b[0m");
});

test("over --remote, /config, /experimental and /fast change the server's settings", async ({ w }) => {
  const { requests } = await w.model([say("Quick."), say("Slow.")]);
  w.write(
    "~/.tiro/config.toml",
    "# mine\n[features.async_compaction]\nmodel_async_compact_threshold_percent = 70\n",
  );
  const tokenFile = w.write("../token", "a-long-enough-token-for-this-test-0123", 0o600);
  const server = w.start(["app-server", "--listen", "ws://127.0.0.1:0", "--ws-token-file", tokenFile], {
    input: null,
  });
  await until(() => server.stderr.includes("Listening on"));
  const args = ["--remote", /ws:\S+/.exec(server.stderr)[0], "--remote-auth-token-env", "TOKEN"];
  const ui = await openUi(w, args, { rows: 50, env: { TOKEN: w.read(tokenFile) } });

  await ui.enter("/config");
  await ui.sees("Type to search", /model +gpt-5.5/);
  ui.type("verbosity");
  await ui.sees("› model_verbosity");
  ui.type(KEYS.enter);
  await ui.sees("3 high");
  ui.type("3");
  await ui.sees("Saved model_verbosity");
  for (const [line, refusal] of [
    ["/config model_context_window many", "takes a whole number"],
    ["/config model_catalog_json nope.json", "Cannot use the model catalog"],
    ["/config model_provider nowhere", "unknown provider"],
  ]) {
    await ui.enter(line);
    await ui.sees(refusal, `─\n› ${line}`);
    ui.type(ctrl("u"));
  }
  const instructions = w.write("a.txt", "Be brief.");
  await ui.enter("/config model_instructions_file a.txt");
  await ui.sees("Saved model_instructions_file");
  await ui.enter("/config sandbox_mode danger-full-access");
  await ui.sees("Turn the sandbox off", READY);
  ui.type(KEYS.enter);
  await ui.lacks(READY);
  await ui.enter("/experimental");
  await ui.sees("space tick");
  const listed = await engineOf(w).request("listSettings", { config: { cwd: w.cwd } });
  const before = listed.filter(({ key }) => key > "features." && key < "features.async_compaction");
  ui.type(...before.map(() => KEYS.down));
  await ui.sees("› [ ] async_compaction", "Compacts in the background");
  ui.type(" ", KEYS.enter);
  await ui.sees("Saved features.async_compaction.enabled");
  expect(saved(w)).toEqual({
    model_verbosity: "high",
    model_instructions_file: instructions,
    features: { async_compaction: { enabled: true, model_async_compact_threshold_percent: 70 } },
  });
  expect(w.read("~/.tiro/config.toml")).toContain("# mine");

  await ui.enter("/fast");
  await ui.sees(/gpt-5.5.* · fast/);
  await ui.enter("one");
  await seesAtRest(ui, "Quick.");
  await ui.enter("/fast");
  await ui.sees("Fast mode is off");
  await ui.enter("two");
  await seesAtRest(ui, "Slow.");
  expect(requests.map(({ body }) => body.service_tier)).toEqual(["priority", undefined]);
});

test("the list of settings tells where each is set", async ({ w }) => {
  await w.model([], { top: "features.collab = false" });
  const settings = await engineOf(w).request("listSettings", { config: { cwd: w.cwd } });
  const named = (name) => settings.find(({ key }) => key === name);
  expect(named("model")).toMatchObject({ value: "gpt-5.5", source: `${w.path("~/.codex/config.toml")}:1` });
  expect(named("tui.animations")).toMatchObject({ choices: [true, false], value: null, fallback: true });
  expect(named("features.multi_agent")).toMatchObject({ value: false, fallback: true });
  expect([named("features.collab"), named("tui.pet")]).toEqual([undefined, undefined]);
});

test("/logout removes only this provider's key, and quits", async ({ w }) => {
  await w.model([]);
  const keys = { mock: "sk-saved-0123456789", other: "sk-other-0123456789" };
  w.write("~/.tiro/auth.json", JSON.stringify({ version: 1, keys }), 0o600);
  const ui = await openUi(w);
  await ui.enter("/logout");
  await ui.sees("saved key for mock", READY);
  ui.type("y");
  expect(await ui.exited).toBe(0);
  expect(ui.screen).toContain("Removed the key for mock. Another may be in the environment");
  expect(JSON.parse(w.read("~/.tiro/auth.json")).keys).toEqual({ other: keys.other });
});

test("/worktree moves the thread, and brings its work back", async ({ w }) => {
  await w.model([]);
  w.write("a.txt", "a\n");
  w.commit();
  const ui = await openUi(w, [], { rows: 50 });
  const pick = async (...steps) => {
    await ui.enter("/worktree");
    for (const [sign, key] of steps) {
      await ui.sees(sign, READY);
      ui.type(key);
    }
  };
  await pick(["new worktree", "1"]);
  await ui.sees("Now working in ~/.tiro/worktrees/");
  const [, id] = /worktrees\/(\w{8})/.exec(ui.screen);
  w.write(`~/.tiro/worktrees/${id}/project/b.txt`, "b\n");
  await pick([/4 \w+ \(here\) +unmerged/, "4"], ["Bring its changes back", "1"]);
  await ui.sees("Changed 1 file");
  expect(w.read("b.txt")).toBe("b\n");
  await pick(["3 Go back to", "3"]);
  await ui.sees(`Now working in ${w.cwd}`);
  await pick([`3 ${id}`, "3"], ["3 Remove it", "3"], ["Remove the worktree", "y"]);
  await ui.sees("Removed ~/.tiro/worktrees/");
});

test("tui.resume_cwd takes a thread back to its own folder, while that exists", async ({ w }) => {
  await w.model([say("Noted.")], {
    tables: '[tui]\nresume_cwd = "session"\nstatus_line = ["current-dir", "context-remaining"]',
  });
  w.write("app/a.txt", "");
  const { threadId } = await w.run(["exec", "--json", "-C", "app", "hello"]);
  const ui = await openUi(w, ["resume", threadId]);
  await ui.sees(/─\n {2}\S+project\/app +\d+% context left/);
  ui.type(ctrl("d"));
  await ui.exited;
  rmSync(w.path("app"), { recursive: true });
  await (await openUi(w, ["resume", threadId])).sees(
    /no such\s+folder/,
    /─\n {2}\S+project +\d+% context left/,
  );
});
