import fs from "node:fs";
import { expect, vi } from "vitest";
import { TrustedPrograms } from "../../src/sandbox/trusted-programs.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { customCall, patch, refuse, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { agentRunning, allKept, DAY, filesIn, HOUR, MEMORIES, MERGE, plant, withMemory } from "./support.ts";

const STAGE = "~/.tiro/worktrees/memory";
const HEADINGS = "## User Profile\n## User preferences\n## General Tips\n## What's in Memory\n";

/** An earlier memory, and a note that calls for a consolidation. */
function withEarlier(w) {
  w.write(`${MEMORIES}/memory_summary.md`, "v1\nearlier\n");
  w.write(`${MEMORIES}/MEMORY.md`, "earlier\n");
  w.write(`${MEMORIES}/notes/a.md`, "a note\n");
  return filesIn(w, MEMORIES);
}

sandboxTest(
  "the most used memories are consolidated, then the most recent, and none that is stale",
  async ({ w }) => {
    const { thread, run, seen, configure } = await withMemory(w, {
      settings: "max_raw_memories_for_consolidation = 2",
    });
    const [stale, recent] = [await thread("a", { age: 11 * DAY }), await thread("b", { age: 12 * DAY })];
    const [older, used] = [await thread("c", { age: 13 * DAY }), await thread("d", { age: 50 * DAY })];
    plant(w, stale, { extractedAgo: 40 * DAY, uses: [33 * DAY, 32 * DAY, 31 * DAY] });
    plant(w, recent, { extractedAgo: HOUR });
    plant(w, older);
    plant(w, used, { extractedAgo: 40 * DAY, uses: [20 * DAY] });
    const kept = () => fs.readdirSync(w.path(`${MEMORIES}/rollout_summaries`));

    await run();
    expect(kept()).toEqual([`${recent}.md`, `${used}.md`]);
    expect((await run()).steps).toEqual([]);

    configure("max_raw_memories_for_consolidation = 1");
    await run();
    expect(kept()).toEqual([`${used}.md`]);
    expect(seen.consolidate.at(-1).said("user")).toContain(`removed: removed/rollout_summaries/${recent}.md`);
  },
);

sandboxTest(
  "the agent writes only its copy and has no network, whatever the user's own threads may do",
  async ({ w }) => {
    const { run, seen, plays } = await withMemory(w, { settings: 'consolidation_model = "gpt-5.4"' });
    withEarlier(w);
    w.write(`${MEMORIES}/.git/HEAD`, "mine");
    const port = w.read("~/.codex/config.toml").match(/127\.0\.0\.1:(\d+)/)[1];
    const steps = [
      shell(`touch ${w.cwd}/a ${w.path(MEMORIES)}/b; (: > /dev/tcp/127.0.0.1/${port}) && echo ONLINE`),
      shell(`touch ${w.cwd}/c`, { sandbox_permissions: "require_escalated", justification: "to test" }),
      patch("*** Add File: skills/build/SKILL.md", `+token = "${"z9".repeat(8)}"`),
      shell(`${MERGE}; echo changed > notes/a.md; echo x > skills/build/run.sh`),
    ];
    plays.consolidate = (request) => steps[request.outputs.length] ?? say("done");
    const flags = { sandbox_mode: "danger-full-access" };
    expect(await run({ config: { flags } })).toMatchObject({ status: "completed" });

    const { body, outputs } = seen.consolidate.at(-1);
    expect(body.model).toBe("gpt-5.4");
    expect(body.tools.map(({ name }) => name)).toEqual(["exec_command", "write_stdin", "apply_patch"]);
    expect(outputs[0]).toContain("Read-only file system");
    expect(outputs[0]).not.toContain("ONLINE");
    expect(["a", "c", STAGE].filter((path) => w.exists(path))).toEqual([]);
    expect(filesIn(w, MEMORIES)).toEqual({
      [`${MEMORIES}/.git/HEAD`]: "mine",
      [`${MEMORIES}/.manifest.json`]: expect.stringContaining("notes/a.md"),
      [`${MEMORIES}/MEMORY.md`]: "a note\n",
      [`${MEMORIES}/memory_summary.md`]: "v1\na note\n",
      [`${MEMORIES}/notes/a.md`]: "a note\n",
      [`${MEMORIES}/skills/build/SKILL.md`]: 'token = "[redacted]"\n',
    });
  },
);

test("without a sandbox the agent does not run", async ({ w }) => {
  const { run, seen } = await withMemory(w);
  const before = withEarlier(w);
  const { find } = TrustedPrograms.prototype;
  const hiding = vi.spyOn(TrustedPrograms.prototype, "find").mockImplementation(function (name) {
    return ["bwrap", "perl"].includes(name) ? undefined : find.call(this, name);
  });
  w.defer(() => hiding.mockRestore());

  expect(
    (await run({ config: { flags: { sandbox_mode: "danger-full-access" } } })).why("consolidation"),
  ).toContain("it runs only in a sandbox");
  expect(seen.consolidate).toEqual([]);
  expect(filesIn(w, MEMORIES)).toEqual(before);
});

sandboxTest.for([
  ["v1", `${MERGE}; ln -s MEMORY.md other.md`, "other.md is a link"],
  ["v1", `${MERGE}; rm MEMORY.md; mkdir MEMORY.md`, "MEMORY.md is missing"],
  ["v1", "echo v1.1 > memory_summary.md", "does not start with the line v1"],
  ["v2", MERGE, "lacks the heading ## User Profile"],
  ["v2", `(echo "v1\n${HEADINGS}"; seq 3000) > memory_summary.md`, "is not under 10000 bytes"],
])(
  "in %s, the result of %j is refused, and the earlier memory is whole",
  async ([version, script, why], { w }) => {
    const { run } = await withMemory(w, {
      settings: `version = "${version}"`,
      consolidate: agentRunning(script),
    });
    const before = withEarlier(w);
    expect((await run()).why("consolidation")).toContain(why);
    expect(filesIn(w, MEMORIES, STAGE)).toEqual(before);
  },
);

sandboxTest("version 2 needs its headings, and no handbook", async ({ w }) => {
  const consolidate = agentRunning(`echo "v1\n${HEADINGS}" > memory_summary.md`);
  const { run, show } = await withMemory(w, { settings: 'version = "v2"', consolidate });
  w.write(`${MEMORIES}/notes/a.md`, "a note");
  await run();
  expect((await show()).summary).toContain("## General Tips");
});

sandboxTest(
  "an agent that fails, or is killed, leaves the earlier memory whole for the next run",
  async ({ w }) => {
    const after = (step) => (request) => (request.outputs.length ? step : shell(MERGE));
    const { run, seen, plays, show } = await withMemory(w, {
      consolidate: after(refuse(400, { message: "no" })),
    });
    const before = withEarlier(w);
    expect((await run()).status).toBe("failed");
    expect(filesIn(w, MEMORIES)).toEqual(before);

    plays.consolidate = after(() => undefined);
    const victim = w.start(["memory", "run"]);
    await until(() => seen.consolidate.length === 4);
    expect((await run()).why("consolidation")).toBe("another run is at it");
    victim.child.kill("SIGKILL");
    await victim.done;
    expect(filesIn(w, MEMORIES)).toEqual(before);

    plays.consolidate = agentRunning(MERGE);
    await run();
    expect((await show()).summary).toBe("v1\na note");
  },
);

test("a kill between the two renames of a swap leaves the old files in use", async ({ w }) => {
  const { show, open } = await withMemory(w);
  withEarlier(w);
  fs.renameSync(w.path(MEMORIES), w.path(`${MEMORIES}.previous`));
  w.write(`${MEMORIES}.next/memory_summary.md`, "v1\nnew");
  expect((await show()).summary).toBe("v1\nearlier");

  await (await open()).thread.request("runCommand", { name: "memory", argument: "note more" });
  expect(await show()).toMatchObject({ summary: "v1\nearlier", notes: [{ text: "more" }, { name: "a.md" }] });
  expect(w.exists(`${MEMORIES}.next`)).toBe(false);
});

sandboxTest("what the user edits or forgets during a run stays so", async ({ w }) => {
  const { thread, run, plays, engine, show } = await withMemory(w);
  const meanwhile = (act) => async (request) => {
    if (request.outputs.length === 0) return shell(MERGE);
    await act();
    return say("done");
  };
  withEarlier(w);
  plays.consolidate = meanwhile(() => w.write(`${MEMORIES}/memory_summary.md`, "v1\nmine"));
  expect((await run()).why("consolidation")).toContain("edited or forgotten meanwhile");

  const name = await thread("apples");
  plays.consolidate = meanwhile(() => engine.request("forgetMemory", { name }));
  await run();
  expect((await show()).summary).toBe("v1\nmine");
  expect(allKept(w)).not.toContain("apples");
});

sandboxTest(
  "the agent does not run on a sandbox that the user's own commands could have replaced",
  async ({ w }) => {
    w.env.PATH = "/usr/bin";
    const { run, seen } = await withMemory(w);
    withEarlier(w);
    const result = await run({ config: { extraWritableRoots: ["/usr", "/bin"] } });
    expect(result.why("consolidation")).toContain("not found outside the writable folders");
    expect(seen.consolidate).toEqual([]);
  },
);

sandboxTest("a model that needs code mode consolidates through it", async ({ w }) => {
  const { run, seen, plays } = await withMemory(w, { settings: 'consolidation_model = "gpt-6.3-astra"' });
  withEarlier(w);
  const cell = customCall("exec", `await tools.exec_command(${JSON.stringify({ cmd: MERGE })})`);
  plays.consolidate = (request) => (request.outputs.length ? say("done") : cell);
  expect(await run()).toMatchObject({ status: "completed" });
  expect(seen.consolidate.at(-1).output).toMatch(/^Script completed/);
  expect(w.read(`${MEMORIES}/MEMORY.md`)).toContain("a note");
});
