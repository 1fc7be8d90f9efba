import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { expect } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { openClient, resuming } from "../support/engine.ts";
import { shell as anyShell, call, patch, say, sessionIn } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";
import { box, ESCALATED, ON_BOTH, ON_BOX, promptOf, test } from "./support.ts";

const shell = (cmd, options) => anyShell(cmd, { yield_time_ms: 30000, login: false, ...options });
const HERE = { environment_id: "local" };
const ofType = (type) => (request) => request.choices.find((choice) => choice.type === type);

test("the sandbox protects that machine's homes, and resolves a profile to its folders", async ({
  w,
  far,
}) => {
  far.write("~/.tiro/auth.json", "{}");
  far.write("~/.codex/config.toml", '[mcp_servers.x]\nurl = "http://x.test"\nbearer_token = "far-token"\n');
  far.write("~/private/diary", "far-diary");
  far.write(".env", "far-dotenv");
  w.write("~/shared/x", "");
  const profile = [
    '[permissions.dev]\nextends = ":workspace"',
    '[permissions.dev.filesystem]\n"~/private" = "deny"\n":workspace_roots" = { "**/.env" = "deny" }',
    '[shell_environment_policy]\nexclude = ["FAR_*"]\nset = { GIVEN = "given" }',
  ];
  const reads = "cat ~/.codex/config.toml ~/private/diary .env; test -r ~/.tiro/auth.json && echo far-auth";
  const writes = `touch made .git/x ${w.path("x")} ${w.path("~/shared/y")}`;
  const model = await w.model([shell(`${reads}; echo $FAR_VAR $GIVEN; ${writes}`)], {
    top: 'default_permissions = "dev"',
    tables: [...profile, box(far, "export FAR_VAR=far-variable")].join("\n"),
  });
  await (await openClient(w, { ...ON_BOX, extraWritableRoots: [w.path("~/shared")] })).turn();

  expect(model.requests[1].output).not.toMatch(/far-(token|diary|dotenv|auth|variable)/);
  expect(model.requests[1].output).toContain("given");
  const written = [far.exists("made"), far.exists(".git/x"), w.exists("x"), w.exists("~/shared/y")];
  expect(written).toEqual([true, false, false, false]);
});

test("long output is saved where the next command can read it, until the thread closes", async ({
  w,
  far,
}) => {
  const pathIn = (request) => request.outputs[0].match(/Full output: (.*)/)[1];
  const script = [
    shell("seq 400000"),
    (request) => shell(`seq 400000 | cmp - ${pathIn(request)} && echo same`),
  ];
  const model = await w.model(script, { tables: box(far) });
  const client = await openClient(w, ON_BOX);
  await client.turn();
  const path = pathIn(model.requests[1]);
  expect(path).toContain(far.path("~/.tiro/output/"));
  expect(model.requests[2].output).toContain("same");
  await client.close();
  expect(far.exists(path)).toBe(false);
});

test("a denial is traced on that machine, and its retry is asked about here", async ({ w, far }) => {
  far.write("~/other/.git/config", "");
  symlinkSync(far.path("~/other"), far.path("link"));
  await w.model([shell("touch link/made && touch link/.git/made")], {
    top: 'approval_policy = "untrusted"',
    tables: box(far),
  });
  let answers = 0;
  const client = await openClient(w, ON_BOX);
  const [first, retry] = await client.turn(({ choices }) =>
    answers++ < 2 ? choices[0] : { type: "decline" },
  );

  expect(first.summary).toContain(`In the environment "box":\nRun in ${far.cwd}:`);
  expect(retry.reason).toContain('in the environment "box", the sandbox denied it writing');
  expect(retry.choices[0].reach.permissions.write).toEqual([far.path("~/other")]);
  expect([far.exists("~/other/made"), far.exists("~/other/.git/made")]).toEqual([true, false]);
});

test("the proxy there asks here, and an answer holds on that machine alone", async ({ w, far }) => {
  const server = createServer((request, response) => response.end(`served ${request.headers.host}\n`));
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  w.defer(() => server.close());
  // As the upstream proxy, it takes the made-up names with no lookup.
  w.env.HTTP_PROXY = `http://127.0.0.1:${server.address().port}`;
  const tables = [
    '[permissions.dev]\nextends = ":workspace"',
    "[permissions.dev.network]\nenabled = true\nallow_local_binding = true",
    '[permissions.dev.network.domains]\n"no.test" = "deny"',
    box(far),
  ];
  const script = [
    shell("curl -sS http://new.test/ http://new.test/ http://no.test/"),
    shell("curl -sS http://new.test/", HERE),
  ];
  const model = await w.model(script, { top: 'default_permissions = "dev"', tables: tables.join("\n") });
  const client = await openClient(w, ON_BOTH);
  const asked = await client.turn((request) =>
    ofType(request.summary.includes("box") ? "alwaysAllowHost" : "decline")(request),
  );

  expect(asked.map(({ summary }) => summary)).toEqual(
    ["box", "local"].map((id) => `In the environment "${id}":\nConnect to new.test:80 (http)`),
  );
  const [there, here] = model.requests[2].outputs;
  expect(there).toMatch(/(served new\.test\n){2}[\s\S]*Sandbox: the proxy refused no\.test/);
  expect(here).not.toContain("served");
});

test("no rule or grant of one machine holds on another, but a forbidding rule holds on all", async ({
  w,
  far,
}) => {
  const rules =
    'prefix_rule(pattern=["mkdir"], decision="allow")\nprefix_rule(pattern=["id"], decision="forbidden")';
  w.write("~/.tiro/rules/default.rules", rules);
  const outside = far.path("~/outside");
  far.write("~/outside/keep", "");
  const saving = shell("uname -s", { ...ESCALATED, prefix_rule: ["uname", "-s"] });
  const script = [
    shell(`mkdir ${outside}/by-rule`),
    shell("id"),
    call("request_permissions", { permissions: { file_system: { write: [outside] } } }),
    shell(`touch ${outside}/there`),
    shell(`touch ${outside}/here`, HERE),
    saving,
    say("done"),
    saving,
    shell("uname -s", { ...ESCALATED, ...HERE }),
  ];
  const tables = `[features]\nrequest_permissions_tool = true\n${box(far)}`;
  const model = await w.model(script, { tables });
  const first = await openClient(w, ON_BOTH);
  await first.turn((request) => ofType("alwaysAllowPrefix")(request) ?? request.choices[1]);
  expect(["by-rule", "there", "here"].filter((name) => far.exists(`${outside}/${name}`))).toEqual(["there"]);
  expect(model.requests[2].output).toContain("a rule forbids `id`");

  const askedLater = await (await openClient(w, ON_BOTH)).turn();
  expect(askedLater.map(({ summary }) => summary.split("\n")[0])).toEqual(['In the environment "local":']);
  expect(w.read("~/.tiro/environments/box/rules/default.rules")).toContain("uname");
});

test("with several, the model is told of each, and each call goes where it says", async ({ w, far }) => {
  w.write("~/.codex/AGENTS.md", "Own rules.");
  far.write("~/.codex/AGENTS.md", "Not for this user.");
  far.write("AGENTS.md", "Far rules.");
  w.write("AGENTS.md", "Near rules, too long.");
  const script = [
    patch("*** Add File: there", "+1"),
    patch("*** Environment ID: local", "*** Add File: here", "+1"),
    shell("pwd", HERE),
    shell("touch lost", { environment_id: "nowhere" }),
    patch("*** Environment ID: nowhere", "*** Add File: lost", "+1"),
    shell("read line", { ...HERE, ...ESCALATED, tty: true, yield_time_ms: 250 }),
    (request) => call("write_stdin", { session_id: sessionIn(request), chars: "\n" }),
  ];
  const model = await w.model(script, { top: "project_doc_max_bytes = 20", tables: box(far) });
  const effects = [];
  const watcher = () => ({
    beforeEffect: ({ type }, _turn, { environment }) => void effects.push(`${type} ${environment.id}`),
  });
  const engine = new Engine({ env: w.env, installation: { distFolder: dirname(TIRO) }, features: [watcher] });
  await (await openClient(w, ON_BOTH, {}, engine)).turn();

  expect(effects).toEqual(["patch box", "patch local", "command local", "command local", "stdin local"]);
  const names = ["there", "here", "lost"];
  expect([far, w].map((world) => names.filter((name) => world.exists(name)))).toEqual([["there"], ["here"]]);
  const [, , where, ...unknown] = model.requests[5].outputs;
  expect(where).toContain(w.cwd);
  expect(unknown).toEqual(
    Array(2).fill('unknown environment_id "nowhere"\nThe environments are: box, local'),
  );

  const prompt = promptOf(model.requests[0]);
  expect(prompt).toContain(`<environment id="box" primary="true">\n    <cwd>${far.cwd}</cwd>`);
  expect(prompt).toContain(`<environment id="local">\n    <cwd>${w.cwd}</cwd>`);
  expect(prompt).toMatch(
    /Own rules\.[\s\S]*box:\n\nFar rules\.[\s\S]*local:\n\nNear rules\n<\/INSTRUCTIONS>/,
  );
  expect(prompt).not.toContain("Not for this user.");
  const [command, stdin, patcher] = model.requests[0].body.tools;
  expect(command.parameters.properties.environment_id.enum).toEqual(["box", "local"]);
  expect(stdin.parameters.properties.environment_id).toBeUndefined();
  expect(patcher.format.definition).toContain("*** Environment ID: ");
});

test("the file tools take an environment too", async ({ w, far }) => {
  w.write("a.txt", "near\n");
  far.write("a.txt", "far\n");
  const script = [
    call("read_file", { path: "a.txt" }),
    call("edit_file", { path: "a.txt", old_string: "near", new_string: "edited", ...HERE }),
  ];
  const model = await w.model(script, { slug: "some-model", tables: box(far) });
  await (await openClient(w, ON_BOTH)).turn();
  expect(model.requests[1].output).toContain("far");
  expect([w.read("a.txt"), far.read("a.txt")]).toEqual(["edited\n", "far\n"]);
});

test("an environment that is not chosen is not started, and changes nothing in the request", async ({
  w,
  far,
}) => {
  const requests = [];
  for (const tables of ["", box(far)]) {
    const model = await w.model([], { tables });
    await (await openClient(w)).turn();
    requests.push([promptOf(model.requests[0]), model.requests[0].body.tools]);
  }
  expect(requests[1]).toEqual(requests[0]);
  expect(JSON.stringify(requests[0])).not.toMatch(/environment[ _]id/i);
  expect(far.exists("~/pid")).toBe(false);
});

test("a resumed thread, and the user's own command, stay on the thread's machine", async ({ w, far }) => {
  await w.model([], { tables: box(far) });
  const first = await openClient(w, ON_BOX);
  await first.turn();
  await first.close();
  const again = await openClient(w, {}, resuming(first.thread.info.id));
  await again.run({ type: "shell", command: "touch typed" });
  expect([far.exists("typed"), w.exists("typed")]).toEqual([true, false]);
  expect(w.read(w.rollouts()[0])).toContain('"key":"environments","value":{"version":1,"ids":["box"]}');
});

test("the automatic reviewer looks at that machine, and cannot write there", async ({ w, far }) => {
  const script = [
    shell("touch approved", ESCALATED),
    shell("pwd; touch by-reviewer"),
    say('{"outcome":"allow"}'),
  ];
  const model = await w.model(script, { top: 'approvals_reviewer = "auto_review"', tables: box(far) });
  await (await openClient(w, ON_BOX)).turn();
  expect(model.requests[2].output).toContain(far.cwd);
  expect([far.exists("approved"), far.exists("by-reviewer")]).toEqual([true, false]);
});

test("a call may name only that machine's own kind of shell", async ({ w, far }) => {
  const steps = [shell("echo far", { shell: "/elsewhere/bash" }), shell("touch a", { shell: "sh" })];
  const { requests } = await w.model([...steps, shell("echo near", { shell: "sh", ...HERE })], {
    tables: box(far),
  });
  await (await openClient(w, ON_BOTH)).turn();
  expect(requests[3].outputs).toEqual([
    expect.stringMatching(/far\n$/),
    expect.stringContaining("the environment box runs only bash"),
    expect.stringMatching(/near\n$/),
  ]);
});
