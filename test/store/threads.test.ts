import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { describe, expect } from "vitest";
import { lockThread } from "../../src/store/thread-lock.ts";
import { PNG, test } from "../support/fixtures.ts";
import { patch, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const ID = "01900000-0000-7000-8000-000000000001";
const FORK_ID = "01900000-0000-7000-8000-000000000002";
const unconfined = { sandbox: "danger-full-access" };

const resume = (w, thread, options) =>
  w.turn([say("ok")], { args: ["resume", thread], ...unconfined, ...options });
const userText = (text) => ({ type: "message", role: "user", content: [{ type: "input_text", text }] });
const line = (type, payload, ordinal) =>
  `${JSON.stringify({ timestamp: "2026-01-02T03:04:05.000Z", ordinal, type, payload })}\n`;
const store = (w, home, id, text) =>
  w.write(`~/${home}/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id}.jsonl`, text);

test("a resume keeps the id, extends the last request, and carries the token count on", async ({ w }) => {
  const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };
  const first = await w.turn(
    [[reasoning, shell("seq 99999")], patch("*** Add File: a", "+a"), say("one")],
    unconfined,
  );
  const second = await resume(w, first.threadId);

  expect(second.threadId).toBe(first.threadId);
  expect(second.last.body.input.slice(0, -2)).toEqual(first.last.body.input);
  expect(second.events.at(-1).usage.input_tokens).toBe(400);
  expect(w.rollouts().map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o600]);
});

test("--last takes this folder's latest thread, and --all any folder's", async ({ w }) => {
  w.write("sub/x", "");
  const here = await w.turn([say("ok")]);
  const elsewhere = await w.turn([say("ok")], { cwd: w.path("sub") });
  expect((await w.turn([say("ok")], { args: ["resume", "--last", "--all"] })).threadId).toBe(
    elsewhere.threadId,
  );
  expect((await resume(w, "--last")).threadId).toBe(here.threadId);
});

test("a resume keeps a narrower sandbox until a flag widens it, and never a wider one", async ({ w }) => {
  const model = await w.model([]);
  for (const flags of [
    ["-s", "read-only"],
    ["resume", "--last"],
    ["--yolo", "resume", "--last"],
    ["resume", "--last"],
  ]) {
    await w.run(["exec", ...flags, "go"]);
  }
  const modes = model.requests.map((request) =>
    request
      .said("developer")
      .match(/(?<=Sandbox: )[\w-]+/g)
      .at(-1),
  );
  expect(modes).toEqual(["read-only", "read-only", "danger-full-access", "workspace-write"]);
});

test("a fork stands alone", async ({ w }) => {
  const parent = await w.turn([say("ok")], { prompt: "heron" });
  const [parentPath] = w.rollouts();
  const fork = await w.run(["exec", "--json", "fork", parent.threadId]);
  expect([fork.code, fork.events.map((event) => event.type)]).toEqual([0, ["thread.started"]]);
  expect(fork.threadId).not.toBe(parent.threadId);

  fs.rmSync(parentPath);
  expect((await resume(w, fork.threadId)).last.said("user")).toContain("heron");
});

test("an ephemeral run stores nothing, not even its long output", async ({ w }) => {
  const run = await w.turn([shell("seq 99999")], { args: ["--ephemeral"], ...unconfined });
  expect(run.last.output).toContain("Full output: ");
  expect(fs.readdirSync(w.path("~/.tiro"), { recursive: true })).toEqual(["output"]);
});

test("an image is stored once, and a thread opens without it if it is gone", async ({ w }) => {
  const args = ["resume", "--last", `--image=${w.write("p.png", PNG)}`];
  await w.turn([say("ok")], { args: args.slice(2) });
  const { last } = await w.turn([say("ok")], { args });
  expect(last.text.split(PNG.toString("base64"))).toHaveLength(3);
  expect(w.read(w.rollouts()[0])).not.toContain(PNG.toString("base64"));
  expect(fs.readdirSync(w.path("~/.tiro/blobs"))).toHaveLength(1);

  fs.rmSync(w.path("~/.tiro/blobs"), { recursive: true });
  expect((await resume(w, "--last")).stderr).toMatch(/image .* is missing/);
});

describe("one writer", () => {
  test("a second is told who holds the thread, and may go on the moment that one is killed", async ({
    w,
  }) => {
    await w.model([shell("touch started; sleep 600")]);
    const first = w.start(["exec", "--yolo", "heron"]);
    await until(() => w.exists("started"));
    const refused = await w.run(["exec", "resume", "--last", "go"]);
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`open in process ${first.child.pid}`),
    });

    first.child.kill("SIGKILL");
    await first.done;
    const { last } = await resume(w, "--last");
    expect([last.said("user").includes("heron"), last.output]).toEqual([true, "aborted"]);
    expect(fs.readdirSync(w.path("~/.tiro/locks"))).toEqual([]);
  });

  test("a claim from an earlier process with a live id does not hold, and a second in one process fails", async ({
    w,
  }) => {
    w.write(`~/locks/${ID}.${process.ppid}.earlier-boot`, "");
    const lock = await lockThread(w.home, ID);
    await expect(lockThread(w.home, ID)).rejects.toThrow(/is open in process/);
    lock.release();
    expect(fs.readdirSync(w.path("~/locks"))).toEqual([]);
  });
});

describe("damage", () => {
  test("a torn last line is skipped with a warning, and what follows it is whole", async ({ w }) => {
    await w.turn([say("ok")], { prompt: "one" });
    fs.appendFileSync(w.rollouts()[0], '{"timestamp":"2026-01-02T03:04:05.000Z","type":"response_i');
    expect((await resume(w, "--last", { prompt: "two" })).stderr).toMatch(/Skipped damaged text/);
    expect((await resume(w, "--last", { prompt: "three" })).last.said("user")).toMatch(/one\ntwo\nthree$/);
  });

  test("a record that was written right behind a torn one is kept", async ({ w }) => {
    const torn = line("response_item", userText("lost")).slice(0, 90);
    const rest = [line("response_item", userText("kept")), "\0\0\0\n", line("future_type", {})];
    store(w, ".codex", ID, [line("session_meta", { id: ID, cwd: w.cwd }), torn, ...rest].join(""));
    expect((await resume(w, ID)).last.said("user")).toMatch(/^kept\n/);
  });

  test("a resume passes over shown commands, but not over a torn one or what lies behind it", async ({
    w,
  }) => {
    const shown = line("tiro_item", { turnId: "t", item: { type: "commandExecution", id: "c" } });
    const state = line("tiro_state", { key: "k", value: { ends: "alike" } });
    const start = line("session_meta", { id: ID, cwd: w.cwd, tiro_format: 1 });
    store(w, ".tiro", ID, [start, shown, shown.slice(0, -9), state, `${shown.slice(0, -9)}\n`].join(""));
    expect((await resume(w, ID)).stderr).toMatch(/Skipped damaged text in \S+ \(line 3, 4\)/);
  });

  test("a thread in a newer format is refused and left as it is", async ({ w }) => {
    await w.model([]);
    const text = `${line("session_meta", { id: ID, cwd: w.cwd, tiro_format: 99 })}{"torn`;
    const path = store(w, ".tiro", ID, text);
    expect(await w.run(["exec", "resume", ID, "go"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("newer Tiro"),
    });
    expect(w.read(path)).toBe(text);
  });

  test("when the disk takes no more, the turn stops before an unrecorded call runs, and resumes later", async ({
    w,
  }) => {
    await w.model([shell(`touch ran # ${"x".repeat(20_000)}`)]);
    const limited = [
      "--norc",
      "-c",
      'trap "" XFSZ; ulimit -f 12; "$0" exec --json --yolo heron </dev/null',
      w.agent,
    ];
    const run = await promisify(execFile)("bash", limited, { cwd: w.cwd, env: w.env }).catch(
      (error) => error,
    );
    expect(run.code).toBe(1);
    expect(run.stdout.trim().split("\n").at(-1)).toMatch(/"turn.failed".*Cannot write .*Free some space/);
    expect(w.exists("ran")).toBe(false);
    expect((await resume(w, "--last")).last.said("user")).toContain("heron");
  });
});

describe("Codex's threads", () => {
  test("one is found by name, copied with its id, and left untouched", async ({ w }) => {
    const text =
      line("session_meta", { id: ID, cwd: w.cwd, base_instructions: { text: "theirs" } }) +
      line("response_item", userText("old"));
    const path = store(w, ".codex", ID, text);
    w.write("~/.codex/session_index.jsonl", `${JSON.stringify({ id: ID, thread_name: "heron" })}\n`);

    expect((await resume(w, "heron", { prompt: "new" })).threadId).toBe(ID);
    const { last } = await resume(w, "--last");
    expect(last.said("user")).toMatch(/^old\n[\s\S]*\nnew\ngo$/);
    expect(last.body.input[0].content[0].text).toBe("theirs");
    expect([w.read(path), w.rollouts().length]).toEqual([text, 1]);

    fs.appendFileSync(path, line("response_item", userText("later")));
    expect((await resume(w, ID)).stderr).toContain("Codex has added to this thread");
  });

  test("a fork follows its parent up to the fork, from the last compaction on", async ({ w }) => {
    const parent = [
      line("session_meta", { id: ID, cwd: w.cwd }, 0),
      line("response_item", userText("compacted away"), 1),
      line("compacted", { replacement_history: [userText("summary")] }, 2),
      line("response_item", userText("after the fork"), 3),
    ];
    const meta = { id: FORK_ID, cwd: w.cwd, history_base: { thread_id: ID, end_ordinal_exclusive: 3 } };
    store(w, ".codex", ID, parent.join(""));
    store(w, ".codex", FORK_ID, line("session_meta", meta, 3) + line("response_item", userText("own"), 4));
    await resume(w, FORK_ID);

    fs.rmSync(w.path("~/.codex/sessions"), { recursive: true });
    expect((await resume(w, FORK_ID)).last.said("user")).toMatch(/^summary\nown\n</);
  });
});

test("a thread stored in format 1 opens whole", async ({ w }) => {
  fs.cpSync(`${import.meta.dirname}/samples/format-1`, w.path("~/.tiro"), { recursive: true });
  const run = await w.turn([say("ok")], { args: ["resume", "--last", "--all"] });
  expect(run.stderr).toBe("");
  expect(run.last.body.input.slice(0, 10).map((item) => item.role ?? item.type)).toEqual([
    ...["developer", "developer", "user", "user"],
    ...["reasoning", "function_call", "function_call_output"],
    ...["custom_tool_call", "custom_tool_call_output", "assistant"],
  ]);
  expect(run.last.text).toContain(`data:image/png;base64,${PNG.toString("base64")}`);
  expect(run.events.at(-1).usage.input_tokens).toBe(400);
});

test.for(["local", "ollama"])(
  "a thread on %s goes to a hosted provider only when a flag says so",
  async (model_provider, { w }) => {
    const model = await w.model([]);
    const context = line("turn_context", { model_provider, sandbox_policy: { type: "read-only" } });
    store(w, ".tiro", ID, line("session_meta", { id: ID, cwd: w.cwd }) + context);
    const refused = await w.run(["exec", "resume", ID, "go"]);
    expect([refused.code, refused.stderr, model.requests]).toEqual([
      1,
      expect.stringContaining("last ran on this machine"),
      [],
    ]);
    expect((await w.run(["exec", "resume", ID, "-m", "gpt-5.5", "go"])).code).toBe(0);
  },
);
