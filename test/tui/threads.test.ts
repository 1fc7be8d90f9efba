import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { openUi, READY, seesAtRest } from "./support.ts";
import { ctrl, KEYS, TerminalRun } from "./terminal.mjs";

const counting = (_request, _response, index) => say(`Answer ${index + 1}.`);

sandboxTest(
  "Esc Esc rewinds the files and the conversation, and the dropped turns can be had back",
  async ({ w }) => {
    w.write("a.txt", "old\n");
    w.commit();
    const { requests } = await w.model([
      say("Hello."),
      shell("echo new > a.txt"),
      say("Wrote it."),
      say("Again."),
    ]);
    const ui = await openUi(w, ["first"], { rows: 50 });
    await seesAtRest(ui, "Hello.");
    await ui.enter("second");
    await seesAtRest(ui, "Wrote it.", "Changed a.txt +1 -1");
    w.write("a.txt", "mine\n");

    ui.type(KEYS.esc);
    await ui.sees("esc again");
    ui.type(KEYS.esc);
    await ui.sees("Rewind to before", /› second +1 turn back/);
    ui.type(KEYS.enter);
    await ui.sees("Files and conversation");
    ui.type(KEYS.enter);
    await ui.sees("The files were not restored", "a.txt");
    ui.type("2");
    await ui.sees("Restored a.txt", "─\n› second\n─");
    expect(w.read("a.txt")).toBe("old\n");

    ui.type(KEYS.enter);
    await seesAtRest(ui, "Again.");
    expect(requests.at(-1).text).not.toContain("Wrote it.");
    await ui.enter(/\/resume \S+/.exec(ui.text)[0]);
    await ui.sees(/Resumed.*Wrote it\./s);
  },
);

sandboxTest("/redo takes back an /undo", async ({ w }) => {
  w.write("a.txt", "old\n");
  await w.model([shell("echo new > a.txt"), say("Wrote it.")]);
  const ui = await openUi(w, ["go"]);
  await seesAtRest(ui, "Wrote it.", "Changed a.txt");
  await ui.enter("/undo");
  await ui.sees(/› \/undo.*a\.txt/s);
  expect(w.read("a.txt")).toBe("old\n");
  await ui.enter("/redo");
  await ui.sees(/› \/redo.*a\.txt/s);
  expect(w.read("a.txt")).toBe("new\n");
});

test("the commands change the settings, and show, name, copy and reopen the thread", async ({ w }) => {
  const { requests } = await w.model(counting);
  const ui = await openUi(w, [], { rows: 50 });
  const run = async (command, ...wanted) => {
    await ui.enter(command);
    await ui.sees(...wanted);
  };
  ui.type("/");
  await ui.sees(/Settings +› \/model/, /Changes +\/diff/, /Thread +\/new/);
  ui.type(KEYS.enter);
  await ui.sees("Models of mock", "Another provider");
  ui.type(KEYS.esc);
  await ui.sees("? for keys");
  expect(w.exists("~/.tiro/config.toml")).toBe(false);

  await run("/mod", "Models of mock");
  ui.type("gpt-5.4", KEYS.enter);
  await ui.sees("Reasoning effort");
  ui.type(KEYS.down, KEYS.tab);
  await ui.sees("gpt-5.4 low · workspace", "Saved as the default");
  expect(w.read("~/.tiro/config.toml")).toContain('model = "gpt-5.4"');
  await run("/permissions", "› 2 Workspace");
  ui.type("1");
  await ui.sees("gpt-5.4 low · read-only");

  await run("/init", "Answer 1.");
  await seesAtRest(ui);
  expect(requests[0].body).toMatchObject({ model: "gpt-5.4", reasoning: { effort: "low" } });
  expect(requests[0].said("user")).toContain("AGENTS.md");
  await run("/status", /Sandbox +read-only/, /Tokens +100 in/);
  await run("/context", /of \S+ tokens · compacts at/, /\w +[\d.k]+ {2}━/);
  await run("/copy", "clipboard");
  expect(ui.output).toContain(`]52;c;${btoa("Answer 1.")}`);
  await run("/rename Alpha work", "Named this thread");
  await run("/export out.md", "Saved the thread to out.md");
  expect(w.read("out.md")).toContain("Answer 1.");
  await run("/compact", "Compacted the conversation");
  await seesAtRest(ui);
  await run("/help", /ctrl\+t +The whole transcript/);
  await run("/fork", /Forked.*To go back/s);
  await run("/new", /New thread.*To go back.*read-only.*\? for keys/s);
  await run("beta work", "Answer 3.");
  expect(requests[2].text).not.toContain("AGENTS.md at the root");
  await ui.enter("/quit");
  expect(await ui.exited).toBe(0);
  expect(ui.screen).toMatch(/tiro resume [\da-f-]{36}$/);

  const resumed = new TerminalRun(w, ["resume"]);
  await resumed.sees("Resume a thread", "› beta work", "Alpha work");
  resumed.type("alpha", KEYS.enter);
  await seesAtRest(resumed, "Answer 1.");

  const forked = await openUi(w, ["fork", "--last", "go on"]);
  await seesAtRest(forked, "Answer 4.");
  expect(requests[3].text).toMatch(/Answer \d/);
});

test("--remote attaches to an app server, and says so when that goes away", async ({ w }) => {
  await w.model([
    shell("echo remote", { sandbox_permissions: "require_escalated", justification: "Why" }),
    say("From afar."),
  ]);
  const tokenFile = w.write("../token", "a-long-enough-token-for-this-test-0123", 0o600);
  const server = w.start(["app-server", "--listen", "ws://127.0.0.1:0", "--ws-token-file", tokenFile], {
    input: null,
  });
  await until(() => server.stderr.includes("Listening on"));
  const args = ["--remote", /ws:\S+/.exec(server.stderr)[0], "--remote-auth-token-env", "TOKEN", "hello"];
  const ui = new TerminalRun(w, args, { env: { TOKEN: w.read(tokenFile) } });
  await ui.sees("$ echo remote", READY);
  ui.type("y");
  await seesAtRest(ui, "│ remote", "From afar.");
  ui.type("half a thought");
  await ui.sees("half a thought");
  server.child.kill("SIGKILL");
  expect(await ui.exited).toBe(1);
  expect(ui.screen).toMatch(/Not sent:\nhalf a thought.*error: /s);
});

test("a first run finds a model and asks for trust, and Ctrl+C quits on the second press", async ({ w }) => {
  const { url, requests } = await w.model(counting);
  w.write("~/.codex/config.toml", `openai_base_url = "${url}"\n`);
  const ui = new TerminalRun(w, [], { rows: 40 });
  await ui.sees(
    "Where should the model come from?",
    /› +1 openai +needs an API key/,
    "An open model inside Tiro",
    READY,
  );
  ui.type(KEYS.enter);
  await ui.sees("API key for openai");
  ui.type("sk-typed-0123456789", KEYS.enter);
  await ui.sees("Models of openai");
  ui.type("gpt-5.5", KEYS.enter);
  await ui.sees("Do you trust this folder?", READY);
  ui.type("y");
  await ui.sees("· workspace");
  await ui.enter("hello");
  await seesAtRest(ui, "Answer 1.");
  expect(ui.screen).toMatch(/─ [\d.]+s · <\$0\.01.*context left · <\$0\.01/s);
  expect(requests[0].headers.authorization).toBe("Bearer sk-typed-0123456789");
  expect(ui.output).not.toContain("sk-typed");

  ui.type(ctrl("c"));
  await ui.sees("again to quit");
  ui.type(ctrl("c"));
  expect(await ui.exited).toBe(0);
});
