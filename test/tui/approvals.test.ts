import { createServer } from "node:http";
import { expect } from "vitest";
import { EVERYTHING, nodeServer } from "../mcp/servers.mjs";
import { mcpCall } from "../mcp/support.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, patch, say, shell } from "../support/scripted-model.mjs";
import { openUi, READY, seesAtRest } from "./support.ts";
import { KEYS } from "./terminal.mjs";

const escalated = (cmd) =>
  shell(cmd, { sandbox_permissions: "require_escalated", justification: "It writes outside" });

test("each approval says what and why, and does what was chosen", async ({ w }) => {
  const longFile = Array.from({ length: 60 }, (_, i) => `+line ${i}.`);
  const { requests } = await w.model(
    [
      escalated("touch ../granted\ntrue"),
      patch("*** Add File: ../outside.txt", ...longFile),

      call("request_permissions", { permissions: { network: { enabled: true } }, reason: "To fetch" }),
    ],
    { tables: "[features]\nrequest_permissions_tool = true" },
  );
  const ui = await openUi(w, [], { columns: 120 });
  await ui.enter("go");
  await ui.sees(
    "Run this command?",
    "It writes outside",
    "$ touch ../granted\n  > true",
    "outside the sandbox",
    READY,
  );
  ui.type("y");

  await ui.sees("Apply this change?", /Proposed .*outside\.txt {2}new file \+60/, "line 0.", "PgDn", READY);
  expect(w.exists("../granted")).toBe(true);
  ui.type(...Array(4).fill(KEYS.pageDown));
  await ui.sees("line 59.");
  ui.type("e");
  await ui.sees("What should Tiro do instead?");
  ui.type("keep it inside", KEYS.enter);

  await ui.sees("Grant these permissions?", "the network", "for this turn", READY);
  expect(ui.text).toMatch(/✗ Refused .*outside\.txt/);
  expect(requests[2].output).toContain("keep it inside");
  expect(w.exists("../outside.txt")).toBe(false);
  ui.type(KEYS.esc);
  await seesAtRest(ui, "Interrupted");
  expect(requests).toHaveLength(3);

  await ui.enter("/why");
  await ui.sees(/declined +permissions: the network\n +by user/);
});

test("a retry names what was denied, and a host can be allowed for the thread", async ({ w }) => {
  // It stands for the user's own proxy, so a made-up name reaches it with no lookup.
  const server = createServer((request, response) => response.end(`served ${request.headers.host}`));
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  w.defer(() => server.close());
  w.env.HTTP_PROXY = `http://127.0.0.1:${server.address().port}`;
  await w.model([shell("touch ~/retried"), shell("curl -s http://other.test/", { yield_time_ms: 30_000 })], {
    top: 'default_permissions = "dev"',
    tables:
      '[permissions.dev]\nextends = ":workspace"\n[permissions.dev.network]\nenabled = true\nallow_local_binding = true\ndomains = { "listed.test" = "allow" }',
  });
  const ui = await openUi(w, ["-a", "untrusted"], { columns: 120 });
  await ui.enter("go");
  await ui.sees("$ touch", READY);
  ui.type("y");
  await ui.sees("Run this command?", /denied.*retried/s, "› 1 Yes, once, with write access to ~", READY);
  ui.type(KEYS.enter);
  await ui.sees("$ curl", READY);
  ui.type("y");
  await ui.sees("Allow this connection?", "other.test:80", "2 Yes, for this thread", "always block", READY);
  expect(ui.screen).toMatch(
    /once \(y\).*thread \(a\).*allow this host \(p\).*block this host \(d\).*it \(n\)/s,
  );
  expect(w.exists("~/retried")).toBe(true);
  ui.type("2");
  await seesAtRest(ui, "│ served other.test");
});

test("Codex's keys answer an approval, and Ctrl+A shows it whole", async ({ w }) => {
  const edit = (line) => patch("*** Add File: ../notes.txt", line);
  const script = [
    edit("+one"),
    edit("+two"),
    escalated("touch ../no"),
    escalated("touch ../yes"),
    say("Over."),
  ];
  await w.model(script);
  const ui = await openUi(w, ["go"], { columns: 120 });
  await ui.sees("later changes of these files (a)", READY);
  ui.type("a");
  await ui.sees("$ touch ../no", READY);
  expect(w.read("../notes.txt")).toBe("two\n");
  ui.type("d");
  await ui.sees("$ touch ../yes", "outside the sandbox (p)", READY);
  ui.type("\x01");
  await ui.sees("◆ Run this command?", "$ touch ../yes");
  ui.type("q");
  await ui.sees(READY);
  ui.type("p");
  await seesAtRest(ui, "Over.");
  expect([w.exists("../no"), w.exists("../yes")]).toEqual([false, true]);
  expect(w.read("~/.tiro/rules/default.rules")).toContain("../yes");
});

test("an MCP tool is approved, and its server's form is shown", async ({ w }) => {
  const tables = nodeServer("all", [EVERYTHING], 'required = true\ndefault_tools_approval_mode = "prompt"');
  const { requests } = await w.model([mcpCall("all", "trigger_elicitation_request")], { tables });
  const ui = await openUi(w, ["go"]);
  await ui.sees("Call this tool?", /all\.trigger.elicitation/, READY);
  ui.type("y");
  await ui.sees("The server all asks", "Fill in the form", READY);
  ui.type("y");
  await ui.sees("enter confirm");
  ui.type(KEYS.enter);
  await ui.sees("This field needs an answer.");
  ui.type(KEYS.esc);
  await seesAtRest(ui, /✓ all\.trigger.elicitation/);
  expect(requests[1].output).toMatch(/cancel/i);
});

test("keys that were meant for the draft do not answer a dialog that opens among them", async ({ w }) => {
  let release;
  const released = new Promise((done) => {
    release = done;
  });
  await w.model([() => released.then(() => escalated("touch ../unasked")), say("Left it.")]);
  const ui = await openUi(w, ["go"]);
  await ui.sees("Working");

  // The typing never pauses: each key follows the echo of the one before.
  let typed = "";
  const typeOn = async () => {
    typed += typed.length % 2 === 0 ? "y" : "1";
    ui.type(typed.at(-1));
    const written = ui.output.length;
    await ui.until(() => ui.output.length > written);
  };
  await typeOn();
  release();
  while (!ui.screen.includes("Run this command?")) await typeOn();
  await typeOn();
  ui.type(KEYS.enter);
  await ui.sees(READY);
  ui.type("n");
  await seesAtRest(ui, "refused", "Left it.");
  expect(w.exists("../unasked")).toBe(false);
  expect(ui.screen.replace(/\s/g, "")).toContain(typed.slice(-40));
});

test("a command is approved only once all of it has been in view, and not by pasted text", async ({ w }) => {
  const command = `echo harmless${"\n".repeat(12)}touch ../hidden`;
  const justification = "It is needed. ".repeat(30);
  const lines = Array(60).fill("+line");
  await w.model([
    shell(command, { sandbox_permissions: "require_escalated", justification }),
    escalated("touch ../pasted"),
    patch("*** Add File: long.txt", ...lines, "*** Add File: ../last.txt", "+x"),
  ]);
  const ui = await openUi(w, ["go"], { rows: 24 });
  await ui.sees("$ echo harmless", "Read to the end", READY);
  ui.type("y");
  await ui.sees("> touch ../hidden", "It is needed", "PgUp show the rest", READY);
  expect(w.exists("../hidden")).toBe(false);
  ui.type("y");

  await ui.sees("$ touch ../pasted", "It writes outside", READY);
  expect(w.exists("../hidden")).toBe(true);
  const written = ui.output.length;
  ui.type("yarn test\r");
  await ui.until(() => ui.output.length > written);
  ui.type("n");
  await ui.sees(/2 files: .*last\.txt,\s+long\.txt/s, READY);
  expect(w.exists("../pasted")).toBe(false);
});

test("the editor is not one that a command could have put on the PATH", async ({ w }) => {
  w.write("bin/touch", '#!/bin/sh\necho planted > "$1"\n', 0o755);
  Object.assign(w.env, { VISUAL: `touch ${w.path("edited")}`, PATH: `${w.path("bin")}:${w.env.PATH}` });
  await w.model([]);
  const ui = await openUi(w);
  ui.type("\x07");
  await ui.until(() => w.exists("edited"));
  expect(w.read("edited")).toBe("");
});

test("the model's question is shown, and the choice goes back to it", async ({ w }) => {
  const options = [
    { label: "Postgres", description: "A server" },
    { label: "SQLite", description: "One file" },
  ];
  const questions = [{ id: "db", header: "Store", question: "Which one?", options }];
  const { requests } = await w.model([call("request_user_input", { questions }), say("Noted.")]);
  const ui = await openUi(w);
  ui.type("\x1b[Z");
  await ui.sees("plan mode ·");
  await ui.enter("go");
  await ui.sees("Which one?", "One file", READY);
  ui.type("2");
  await seesAtRest(ui, "Noted.");
  expect(requests[1].output).toBe('{"answers":{"db":{"answers":["SQLite"]}}}');
});
