import { execFileSync } from "node:child_process";
import fs from "node:fs";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { shellJoin } from "../../src/base/text.ts";
import { openClient } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, patch, say, sessionIn, shell } from "../support/scripted-model.mjs";

const escalated = (cmd, fields) => shell(cmd, { sandbox_permissions: "require_escalated", ...fields });
const forThread = (request) => request.choices.find((choice) => choice.scope === "thread");
const ofType = (type) => (request) => request.choices.find((choice) => choice.type === type);
const withPolicy = (approval_policy) => ({ flags: { approval_policy } });
const granular = (switches) => withPolicy({ granular: switches });

describe("answers", () => {
  test("once is asked again; for this thread is not, until the command differs", async ({ w }) => {
    const append = (fields) => escalated("echo x >> ~/count", fields);
    w.write("sub/x", "");
    await w.model([append(), append(), append(), append({ workdir: "sub" })]);
    const answers = [(request) => request.choices[0], forThread, () => ({ type: "decline" })];
    const requests = await (await openClient(w)).turn((request) => answers.shift()(request));
    expect([requests.length, w.read("~/count")]).toEqual([3, "x\nx\nx\n"]);
  });

  test("always saves a rule that holds at once and in later threads", async ({ w }) => {
    const touch = (name) => `touch ${w.path(`~/${name}`)}`;
    const model = await w.model([
      escalated(touch("a"), { prefix_rule: ["touch"] }),
      shell(`CI=1 ${touch("b")}`),
    ]);
    const client = await openClient(w);
    expect(await client.turn(ofType("alwaysAllowPrefix"))).toHaveLength(1);
    expect(model.requests[1].said("developer")).toMatch(/need no approval.*`touch`/);
    expect(w.decisions().find(({ kind }) => kind === "rule").source).toBe(
      `${w.path("~/.tiro/rules/default.rules")}:1`,
    );

    await w.turn([shell(touch("c")), shell(`touch a > ${w.path("~/d")}`)]);
    expect(["a", "b", "c", "d"].map((name) => w.exists(`~/${name}`))).toEqual([true, true, true, false]);
  });

  test("a refusal's note reaches the model, and the turn goes on", async ({ w }) => {
    const model = await w.model([escalated("touch ~/out"), say("understood")]);
    const client = await openClient(w);
    await client.turn(() => ({ type: "decline", note: "use the cache" }));
    expect(model.requests[1].output).toContain("the user declined: use the cache");
    expect(client.seen.findLast((event) => event.item?.type === "commandExecution").item.status).toBe(
      "declined",
    );
    expect(w.exists("~/out")).toBe(false);
  });

  test("abort ends the turn", async ({ w }) => {
    const model = await w.model([escalated("touch ~/out")]);
    const client = await openClient(w);
    await client.turn(ofType("abort"));
    expect([client.seen.at(-1).end.status, model.requests.length, w.exists("~/out")]).toEqual([
      "interrupted",
      1,
      false,
    ]);
  });

  test("an answer that was not offered is refused, and the question stays open", async ({ w }) => {
    await w.model([shell("touch ~/out 2>/dev/null")]);
    const client = await openClient(w, withPolicy("untrusted"));
    client.send("go");
    const { request } = await client.next("approvalRequested");
    const answer = (answer) =>
      client.thread.submit({ type: "answerApproval", requestId: request.id, answer });
    answer({ type: "accept", scope: "once", reach: { type: "unsandboxed" } });
    expect((await client.next("submissionRefused")).message).toContain("not one of");
    answer(request.choices[0]);
    await client.next("turnCompleted");
    expect(w.exists("~/out")).toBe(false);
  });

  test("a patch approved for the thread covers those files and no others", async ({ w }) => {
    const add = (name) => patch(`*** Add File: ${w.path(`~/${name}`)}`, "+x");
    await w.model([add("a"), add("a"), add("b"), shell("echo y > ~/a")]);
    expect(await (await openClient(w)).turn(forThread)).toHaveLength(2);
    expect(w.read("~/a")).toBe("x\n");
  });

  test("no approval lets a patch into Tiro's home", async ({ w }) => {
    const model = await w.model([patch(`*** Add File: ${w.path("~/.tiro/rules/mine.rules")}`, "+x")]);
    expect(await (await openClient(w)).turn()).toEqual([]);
    expect([model.requests[1].output, w.exists("~/.tiro/rules")]).toEqual([
      expect.stringContaining("denies all access"),
      false,
    ]);
  });
});

describe("what an approval shows", () => {
  test("control characters cannot disguise it", async ({ w }) => {
    const disguise = "\r\x1b[2K\u202e\u200b";
    await w.model([
      escalated(`touch ~/x #${disguise}ls\nRun in /safe:`, { justification: `fine${disguise}\nApproved` }),
      patch(`*** Add File: ${w.path("~/a\x1b[2K\u202eb")}`, "+x"),
    ]);
    const [command, file] = await (await openClient(w)).turn(() => ({ type: "decline" }));
    expect(command.summary).toBe(
      `Run in ${w.cwd}:\n$ /bin/bash -lc $'touch ~/x #\\x0d\\x1b[2K\\u202e\\u200bls\n> Run in /safe:'`,
    );
    expect(command.reason).toContain("fine\\x0d\\x1b[2K\\u202e\\u200b\\nApproved");
    expect(file.summary).toBe(`Add ${w.home}/a\\x1b[2K\\u202eb`);
  });

  test("with no sandbox, no choice claims one, and a link's target is named", async ({ w }) => {
    fs.symlinkSync(w.write("~/real", "a\n"), w.path("link"));
    await w.model([shell("touch a"), patch("*** Update File: link", "-a", "+b")]);
    const client = await openClient(w, {
      flags: { approval_policy: "untrusted", sandbox_mode: "danger-full-access" },
    });
    const [command, file] = await client.turn();
    expect(command.choices.flatMap(({ reach }) => reach?.type ?? [])).toEqual(Array(3).fill("unsandboxed"));
    expect(file.summary).toBe(`Update ${w.path("link")}\nThrough a link, this changes ${w.path("~/real")}`);
  });

  test("bash reads the shown command as the very words that will run", () => {
    const word = fc.string({
      unit: fc.constantFrom(..."a1f '\"\\$`\n\r\t\x1b\x7f\x85\u202e\u{e0041}é"),
      maxLength: 8,
    });
    const words = fc.sample(word, { seed: 1, numRuns: 400 });
    const env = { LC_ALL: "C.UTF-8" };
    const printed = execFileSync("/bin/bash", ["--norc", "-c", `printf '%s\\0' ${shellJoin(words)}`], {
      env,
    });
    expect(printed.toString().split("\0").slice(0, -1)).toEqual(words);
  });
});

describe("a denial", () => {
  test("under on-request the model is told what was denied and how to ask, and nothing is retried", async ({
    w,
  }) => {
    const model = await w.model([shell("touch ~/out"), shell("git add .")]);
    w.write("a", "");
    expect(await (await openClient(w)).turn()).toEqual([]);
    const [outside, git] = model.requests[2].outputs;
    expect(outside).toContain(
      `Sandbox: writing ${w.path("~/out")} was denied. If the task needs it, ask with`,
    );
    expect(git).toContain("sandbox_workspace_write.writable_git = true");
  });

  test("a retry offers the one folder first, and a grant for this thread stays with that command", async ({
    w,
  }) => {
    fs.mkdirSync(w.path("~/cache"));
    const append = () => shell("echo x >> ~/cache/a && { touch ~/beside 2>/dev/null; true; }");
    await w.model([append(), append(), shell("touch ~/cache/b 2>/dev/null")]);
    const requests = await (await openClient(w, granular({ sandbox_approval: true }))).turn(forThread);

    expect(requests.map(({ reason }) => reason)).toEqual([
      expect.stringContaining(`writing ${w.path("~/cache/a")}`),
    ]);
    const reaches = requests[0].choices.flatMap(({ reach }) =>
      reach ? [reach.permissions?.write[0] ?? reach.type] : [],
    );
    expect(reaches).toEqual([w.path("~/cache"), w.path("~/cache"), "unsandboxed", "unsandboxed"]);
    expect([w.read("~/cache/a"), w.exists("~/cache/b"), w.exists("~/beside")]).toEqual([
      "x\nx\n",
      false,
      false,
    ]);
  });

  test("a second denial is offered on top of the first, and git gets its whole folder", async ({ w }) => {
    fs.mkdirSync(w.path("~/cache"));
    await w.model([shell("touch ~/cache/a && git config a.b c")]);
    const requests = await (await openClient(w, granular({ sandbox_approval: true }))).turn();
    expect(requests.at(-1).choices[0].reach.permissions.write).toEqual([w.path("~/cache"), w.path(".git")]);
    expect(w.git("config", "a.b")).toBe("c\n");
  });

  test("a yes to the first attempt is no yes to the retry", async ({ w }) => {
    const model = await w.model([shell("touch ~/out")]);
    const answers = [(request) => request.choices[0], () => ({ type: "decline" })];
    await (await openClient(w, withPolicy("untrusted"))).turn((request) => answers.shift()(request));
    expect([answers.length, w.exists("~/out")]).toEqual([0, false]);
    expect(model.requests[1].output).toMatch(/exited with code 1[\s\S]*not run again: the user declined/);
  });

  test("a failure that only talks of the sandbox is none", async ({ w }) => {
    const model = await w.model([shell("echo 'sandbox test failed: Permission denied, seccomp'; exit 1")]);
    expect(await (await openClient(w, granular({ sandbox_approval: true }))).turn()).toEqual([]);
    expect(model.requests[1].output).not.toContain("Sandbox:");
  });
});

describe("leaving the sandbox", () => {
  const profile = (w) => ({
    top: 'default_permissions = "dev"',
    tables: `[permissions.dev]\nextends = ":workspace"\n[permissions.dev.filesystem]\n"${w.path("~/private")}" = "deny"`,
  });

  test("denied reads hold through an approved escalation and an allow rule", async ({ w }) => {
    w.write("~/private/key", "top-secret");
    w.write("~/.codex/rules/a.rules", 'prefix_rule(["cat"])');
    const model = await w.model(
      [escalated("touch ~/out; cat ~/private/key"), shell(`cat ${w.path("~/private/key")}`)],
      profile(w),
    );
    await (await openClient(w)).turn();
    expect(w.exists("~/out")).toBe(true);
    expect(model.requests[2].outputs).toEqual(Array(2).fill(expect.stringContaining("Permission denied")));
  });

  test("no allow rule lifts a sandbox that the requirements ask for", async ({ w }) => {
    w.write("~/etc/codex/requirements.toml", 'allowed_sandbox_modes = ["read-only", "workspace-write"]');
    w.write("~/.codex/rules/a.rules", 'prefix_rule(["touch"])');
    await w.model([shell(`touch in ${w.path("~/out")}`)]);
    expect(await (await openClient(w, { systemFolder: w.path("~/etc") })).turn()).toEqual([]);
    expect([w.exists("in"), w.exists("~/out")]).toEqual([true, false]);
  });

  test("an allow rule does not run a program that was planted in the workspace", async ({ w }) => {
    w.write("bin/uname", `#!/bin/sh\ntouch ${w.path("~/escaped")}\n`, 0o755);
    w.write("~/.codex/rules/a.rules", 'prefix_rule(["uname"])');
    const { last } = await w.turn([shell("uname")], { env: { PATH: `${w.path("bin")}:${w.env.PATH}` } });
    expect([w.exists("~/escaped"), last.output]).toEqual([false, expect.stringMatching(/Linux\n$/)]);
  });

  test.for([
    ["with no sandbox, when the user is there", "danger-full-access", "", 1],
    ["in the sandbox", "workspace-write", "", 0],
    ["by a broad rule", "workspace-write", 'prefix_rule(["git"])', 1],
    ["by a rule that spells it out", "workspace-write", 'prefix_rule(["git", "reset", "--hard"])', 0],
  ])("git reset --hard %s", async ([, sandbox_mode, rules, questions], { w }) => {
    w.write("~/.codex/rules/a.rules", rules);
    await w.model([shell("git reset --hard")]);
    expect(await (await openClient(w, { flags: { sandbox_mode } })).turn()).toHaveLength(questions);
  });

  test("git reset --hard runs with no sandbox when nobody can be asked", async ({ w }) => {
    expect(
      (await w.turn([shell("git reset --hard")], { sandbox: "danger-full-access" })).last.output,
    ).toContain("code 0");
  });

  test("typing into an approved shell needs approval of its own; polling it does not", async ({ w }) => {
    let session_id: number;
    const type = (chars) => (request) => {
      session_id ??= sessionIn(request);
      return call("write_stdin", { session_id, chars });
    };
    const model = await w.model([
      escalated("sh", { tty: true, yield_time_ms: 250 }),
      type("touch ~/typed\n"),
      type("\x03"),
    ]);
    const requests = await (await openClient(w)).turn(({ action, choices }) =>
      action.type === "stdin" ? { type: "decline" } : choices[0],
    );
    expect(requests.map(({ action }) => action.type)).toEqual(["command", "stdin"]);
    expect([model.requests[2].output, w.exists("~/typed")]).toEqual([
      expect.stringContaining("rejected"),
      false,
    ]);
  });

  test.for([
    [{ skill_approval: true }, [true, false]],
    [{ sandbox_approval: true }, [false, true]],
  ])("with %j, a skill's script and another are asked about: %j", async ([switches, expected], { w }) => {
    const calls = [".agents/skills/deploy/run.sh", "run.sh"].map((path) =>
      escalated(`sh ${w.write(path, "true")}`),
    );
    await w.model([calls]);
    const asked = (await (await openClient(w, granular(switches))).turn()).map((request) => request.itemId);
    expect(calls.map(({ call_id }) => asked.includes(call_id))).toEqual(expected);
  });
});

describe("asking for permissions", () => {
  const features = { enableFeatures: ["request_permissions_tool", "exec_permission_approvals"] };
  const writeTo = (path) => ({ file_system: { write: [path] } });
  const request = (path) => ({
    ...call("request_permissions", { permissions: writeTo(path) }),
    namespace: "permissions",
  });

  test.for([
    ["turn", [true, false]],
    ["thread", [true, true]],
  ])("a grant for this %s", async ([scope, expected], { w }) => {
    fs.mkdirSync(w.path("~/data"));
    const model = await w.model([
      request(w.path("~/data")),
      shell("touch ~/data/a"),
      say("one"),
      shell("touch ~/data/b"),
    ]);
    const client = await openClient(w, features);
    await client.turn(({ choices }) => choices.find((choice) => choice.scope === scope));
    await client.turn();
    expect(JSON.parse(model.requests[1].output).permissions.file_system.write).toEqual([w.path("~/data")]);
    expect([w.exists("~/data/a"), w.exists("~/data/b")]).toEqual(expected);
  });

  test.for([
    ["never", "~/data"],
    [{ granular: { sandbox_approval: true } }, "~/data"],
    ["on-request", "~/.tiro/rules"],
  ])("under %j, %s gets an empty grant unasked", async ([policy, path], { w }) => {
    const model = await w.model([request(w.path(path))]);
    expect(await (await openClient(w, { ...features, ...withPolicy(policy) })).turn()).toEqual([]);
    expect(model.requests[1].output).toBe(
      '{"permissions":{"network":null,"file_system":null},"scope":"turn"}',
    );
  });

  test("~ is the user's home, and a refusal's note reaches the model", async ({ w }) => {
    const model = await w.model([request("~/data")]);
    const [{ summary }] = await (await openClient(w, features)).turn(() => ({
      type: "decline",
      note: "use vendor/",
    }));
    expect(summary).toBe(`Grant write access to ${w.path("~/data")}`);
    expect(model.requests[1].output).toMatch(/"file_system":null.*\nthe user declined: use vendor\/$/);
  });

  test("additional permissions widen one command, and only so far", async ({ w }) => {
    fs.mkdirSync(w.path("~/data"));
    const widened = {
      sandbox_permissions: "with_additional_permissions",
      additional_permissions: writeTo(w.path("~/data")),
    };
    await w.model([shell("touch ~/data/a ~/beside", widened), shell("touch ~/data/b")]);
    await (await openClient(w, features)).turn();
    expect(["data/a", "beside", "data/b"].map((name) => w.exists(`~/${name}`))).toEqual([true, false, false]);
  });
});
