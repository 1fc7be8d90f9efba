import { setImmediate } from "node:timers/promises";
import { expect } from "vitest";
import { Residency } from "../../src/features/agents/residency.ts";
import { engineOf, openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, refuse, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { DEEP, family, gated, hang, mailIn, nameOf, reaches, spawn, V2, wait } from "./support.ts";

const FOUR = { tables: "[features.multi_agent_v2]\nenabled = true\nmax_concurrent_threads_per_session = 4" };
const NAMES = Array.from({ length: 20 }, (_, index) => `kid_${index}`);
const WAKING = { tables: `${V2.tables}\nwake_on_agent_messages = true` };
const senders = (request) => mailIn(request).map((text) => /Sender: \/root\/(\w+)/.exec(text)[1]);

/** A root that asks for all the children that it still lacks, and waits when it is refused. */
function spawnAll(request) {
  const missing = NAMES.filter((name) => !request.outputs.includes(`{"task_name":"/root/${name}"}`));
  if (missing.length === 0) return say("all started");
  return request.output?.includes("limit") ? wait() : missing.slice(0, 4).map((name) => spawn(name));
}

test("twenty children with a limit of four each report once", async ({ w }) => {
  const { requests } = await w.model(
    (request) => (nameOf(request) === "root" ? spawnAll(request) : say("done")),
    FOUR,
  );
  const client = await openClient(w, {}, { isAttended: false });
  expect(await client.run("go")).toEqual({ status: "completed" });
  expect(senders(requests.at(-1)).sort()).toEqual(NAMES.toSorted());
  expect(client.decisions("agent").filter((decision) => decision === "unloaded by code")).toHaveLength(17);
});

test("after kill -9 and resume, the parent knows the fate of each of twenty", async ({ w }) => {
  const stuck = NAMES.slice(-2);
  const script = (request) => {
    if (nameOf(request) !== "root") return stuck.includes(nameOf(request)) ? hang : say("done");
    return spawnAll(request);
  };
  const { requests } = await w.model(script, FOUR);
  const first = w.start(["exec", "--json", "go"]);
  const reported = () => w.decisions().filter(({ outcome }) => outcome === "reported").length;
  await until(
    () => first.stdout.includes("all started") && stuck.every((name) => requests.map(nameOf).includes(name)),
  );
  await until(() => reported() === 18);
  first.child.kill("SIGKILL");
  const { threadId } = await first.done;

  for (const prompt of ["and now?", "and again?"]) {
    const client = await openClient(w, {}, { ...resuming(threadId), isAttended: false });
    await client.run(prompt);
    await client.close();
    const mail = mailIn(requests.at(-1));
    expect(senders(requests.at(-1)).sort()).toEqual(NAMES.toSorted());
    expect(mail.filter((text) => text.includes("Agent interrupted"))).toEqual(
      stuck.map((name) => expect.stringContaining(name)),
    );
  }
});

test.for(["running", "idle"])("interrupting the %s root stops the tree", async (state, { w }) => {
  const { script, asked } = family({
    root: [spawn("a"), state === "idle" ? say("started") : hang],
    a: [spawn("b"), hang],
    b: [hang],
  });
  await w.model(script, { tables: `${V2.tables}\n${DEEP}` });
  const client = await openClient(w);
  if (state === "idle") await client.run("go");
  else client.send("go");
  await until(() => asked.b.length > 0);
  client.thread.submit({ type: "interrupt" });
  await reaches(client, "/root/a", "interrupted");
  await reaches(client, "/root/a/b", "interrupted");
  expect(client.decisions("agent").filter((decision) => decision === "stopped by user")).toHaveLength(2);
});

test.for([
  ["wakes the root", WAKING, 1],
  ["waits by default", V2, 0],
])("a report between turns %s", async ([, options, ownTurns], { w }) => {
  const answer = gated(say("late news"));
  const { script, asked } = family({ root: [spawn("a")], a: [answer] });
  await w.model(script, options);
  const client = await openClient(w);
  await client.run("go");
  answer.open();
  await reaches(client, "/root/a", "completed");
  if (ownTurns > 0) await client.next("turnCompleted");
  await client.run("next question");
  expect(asked.root).toHaveLength(3 + ownTurns);
  expect(asked.root.at(-1).said("user")).toMatch(/late news.*next question/s);
});

test("the user is told, once, that what an agent's commands change between turns cannot be undone", async ({
  w,
}) => {
  const first = gated(shell("echo 1 > one"));
  const { script } = family({ root: [spawn("a")], a: [first, shell("echo 2 > two")] });
  await w.model(script, { ...V2, top: 'sandbox_mode = "danger-full-access"' });
  const client = await openClient(w);
  await client.run("go");
  first.open();
  await reaches(client, "/root/a", "completed");
  expect(w.read("two")).toBe("2\n");
  expect(client.decisions("checkpoint")).toEqual(["skipped by code"]);
  expect(client.seen.filter(({ message }) => message?.includes("cannot be undone"))).toHaveLength(1);
});

test.for([true, false])(
  "with interrupt_message = %s, the model is told of an interrupt or not",
  async (isTold, { w }) => {
    const { requests } = await w.model([hang], { top: `agents.interrupt_message = ${isTold}` });
    const client = await openClient(w);
    client.send("go");
    await until(() => requests.length === 1);
    await client.run({ type: "interrupt" });
    await client.run("again");
    expect(requests[1].text.includes("<turn_aborted>")).toBe(isTold);
  },
);

test("mail starts no turn in plan mode, and goes before the next input", async ({ w }) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  await client.thread.request("configure", { mode: { name: "plan" } });
  client.thread.submit({ type: "mail", mail: { role: "user", text: "late news", wakes: true } });
  await client.thread.request("listAgents", {});
  await client.run("next question");
  expect(client.decisions("input")).not.toContain("steered by user");
  expect(requests.map((request) => request.said("user"))).toEqual([
    expect.stringMatching(/late news.*next question/s),
  ]);
});

test("exec names the children that a failed turn leaves unfinished", async ({ w }) => {
  await w.model(family({ root: [spawn("a"), refuse(400, { message: "broken" })], a: [hang] }).script, V2);
  const { code, stderr } = await w.run(["exec", "--json", "go"]);
  expect(code).toBe(1);
  expect(stderr).toContain("Stopped before the end of their work: /root/a.");
});

test("during a drain a parent can still delegate, and nobody else starts a turn", async ({ w }) => {
  const delegate = gated(spawn("a"));
  const { script, asked } = family({ root: [delegate, wait()] });
  await w.model(script, V2);
  const client = await openClient(w);
  client.send("go");
  await client.next("turnStarted");
  client.engine.drain();
  delegate.open();
  await client.next("turnCompleted");
  expect(mailIn(asked.root.at(-1))).toEqual([expect.stringContaining("a is done")]);
  expect(await client.run("more")).toMatchObject({ code: "draining" });
});

test("a fork takes copies of its agents, and a rewind drops those of the turns that it takes back", async ({
  w,
}) => {
  const { script, asked } = family({
    root: [spawn("a"), wait(), say("ok"), call("followup_task", { target: "a", message: "more" })],
  });
  await w.model(script, V2);
  const list = (client) => client.thread.request("listAgents", {});
  const original = await openClient(w, {}, { isAttended: false });
  await original.run("go");
  const start = { type: "fork", query: { type: "named", idOrName: original.thread.info.id } };
  const fork = await openClient(w, {}, { start, isAttended: false });
  await fork.run("go on");
  expect(asked.a[1].said("assistant")).toBe("a is done");
  expect((await list(fork))[0].threadId).not.toBe((await list(original))[0].threadId);

  const beforeTurnId = original.seen.find(({ type }) => type === "turnStarted").turnId;
  await original.thread.request("rewind", { beforeTurnId, files: false, conversation: true });
  expect(await list(original)).toEqual([]);
});

test("a call that waits for its place in the queue does not hold up the unloading of its own agent", async () => {
  const residency = new Residency({});
  const turn = new AbortController();
  const done = [];
  void residency.inOrder(async () => {
    turn.abort();
    await queued.catch(() => done.push("call aborted"));
    await setImmediate();
    done.push("unloaded");
  });
  const queued = residency.inOrder(async () => done.push("call ran"), turn.signal);
  await residency.inOrder(async () => done.push("next"));
  expect(done).toEqual(["call aborted", "unloaded", "next"]);
});

test("deleting a root deletes its agents and theirs, and no other root's", async ({ w }) => {
  const { script } = family({
    root: [spawn("a"), wait(), say("ok"), spawn("c")],
    a: [spawn("b")],
  });
  await w.model(script, { tables: `${V2.tables}\n${DEEP}` });
  const runTree = async () => {
    const client = await openClient(w, {}, { isAttended: false });
    await client.run("go");
    const agents = await client.thread.request("listAgents", {});
    await client.close();
    return [client.thread.info.id, ...agents.map(({ threadId }) => threadId)];
  };
  const [deleted, kept] = [await runTree(), await runTree()];
  const ask = (name, idOrName) => engineOf(w).request(name, { query: { type: "named", idOrName } });
  await ask("deleteThread", deleted[0]);
  const reads = await Promise.allSettled([...deleted, ...kept].map((id) => ask("readThread", id)));
  expect(reads.map(({ status }) => status === "fulfilled")).toEqual([false, false, false, true, true]);
});

test("a goal's spent budget stops the agents that work on it", async ({ w }) => {
  const { script, asked } = family({
    root: [spawn("a"), () => until(() => asked.a.length > 0).then(() => say("waiting"))],
    a: [hang],
  });
  await w.model(script, V2);
  const client = await openClient(w, {}, { isAttended: false });
  await client.thread.request("setGoal", { objective: "Make it green", tokenBudget: 200 });
  await client.run("go");
  expect(mailIn(asked.root.at(-1))).toEqual([expect.stringContaining("the goal's token budget is spent")]);
});
