import { expect } from "vitest";
import { openClient, resuming } from "../support/engine.ts";
import { PNG, test } from "../support/fixtures.ts";
import { call, patch, refuse, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import {
  asksForSummary,
  costing,
  expectEachCallAnswered,
  expectExtends,
  OPEN,
  summarising,
} from "./support.ts";

const LIMIT = `${OPEN}\nmodel_auto_compact_token_limit = 50000`;
const FULL = 60_000;
const COMPLETED = { status: "completed" };
const OVERFLOW = refuse(400, {
  message: "the request exceeds the available context size, try increasing it",
});
const plan = (step) => call("update_plan", { plan: [{ step, status: "in_progress" }] });
const count = (text, part) => text.split(part).length - 1;

test("in mid-turn: the requests, their images, the rules, the plan and the changed files survive", async ({
  w,
}) => {
  w.write("AGENTS.md", "house-rule");
  const steps = [
    plan("mend-it"),
    patch("*** Add File: made.txt", "+x"),
    costing(FULL, shell("echo bulky-$((6*7))")),
  ];
  const { requests } = await w.model(summarising(steps), { top: LIMIT });
  const client = await openClient(w);
  const image = { type: "image", url: `data:image/png;base64,${PNG.toString("base64")}` };
  expect(await client.run({ type: "input", input: [image, { type: "text", text: "first-ask" }] })).toEqual(
    COMPLETED,
  );

  const [step, summary, after] = requests.slice(-3);
  expectExtends(summary, step);
  expect(summary.body.tools).toEqual(step.body.tools);
  for (const kept of [
    "house-rule",
    "first-ask",
    "input_image",
    "mend-it",
    "made.txt",
    "THE-SUMMARY",
    "Sandbox: ",
  ])
    expect(count(after.text, kept), kept).toBe(1);
  expect(after.text).not.toContain("bulky-42");
  expect(client.decisions("compaction")).toEqual(["compacted by code"]);
});

test("a resumed thread goes on from its compaction, and still carries the plan through the next", async ({
  w,
}) => {
  const steps = [costing(FULL, plan("mend-it")), say("one"), costing(FULL, shell("true"))];
  const { requests } = await w.model(summarising(steps), { top: LIMIT });
  const first = await openClient(w);
  await first.run("first-ask");
  await first.close();
  const before = requests.length;

  await (await openClient(w, {}, resuming(first.thread.info.id))).run("second-ask");
  expectExtends(requests[before], requests[before - 1]);
  expect(requests[before].body.input.length).toBe(requests[before - 1].body.input.length + 2);
  for (const kept of ["first-ask", "second-ask", "mend-it", "THE-SUMMARY"])
    expect(count(requests.at(-1).text, kept), kept).toBe(1);
});

test("before a turn, also after a resume: the new input comes behind the summary", async ({ w }) => {
  const { requests } = await w.model(summarising([costing(FULL, say("one"))]), { top: LIMIT });
  const first = await openClient(w);
  await first.run("first-ask");
  await first.close();
  await (await openClient(w, {}, resuming(first.thread.info.id))).run("second-ask");
  expect(requests.map(asksForSummary)).toEqual([false, true, false]);
  expect(requests[1].text).not.toContain("second-ask");
  expect(requests[2].said("user")).toMatch(/first-ask[\s\S]*THE-SUMMARY[\s\S]*second-ask/);
});

test("after a turn, only where that is asked for; and a failure there changes nothing", async ({ w }) => {
  const top = `${OPEN}\nmodel_post_turn_compact_threshold_percent = 20`;
  const script = [say("small"), costing(FULL, say("kept-answer")), refuse(400, { message: "no" })];
  const { requests } = await w.model([...script, costing(FULL, say("three")), say("THE-SUMMARY")], { top });
  const client = await openClient(w);
  for (const prompt of ["a", "b", "c"]) expect(await client.run(prompt)).toEqual(COMPLETED);
  expect(requests.map(asksForSummary)).toEqual([false, false, true, false, true]);
  expect(requests[3].text).toContain("kept-answer");
  expect(client.decisions("compaction")).toEqual(["skipped by code", "compacted by code"]);
});

test("in the background: the thread goes on meanwhile, and keeps what came after", async ({ w }) => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const high = 200_000;
  const steps = [
    costing(high, shell("echo early-$((1+1))")),
    costing(high, shell("echo late-$((1+1))")),
    ...Array.from({ length: 100 }, () => costing(high, say("one"))),
  ];
  const summary = () => released.then(() => costing(7, say("THE-SUMMARY")));
  const tables = "[features]\nasync_compaction = true";
  const { requests } = await w.model(summarising(steps, summary), { top: OPEN, tables });
  const client = await openClient(w);
  expect(await client.run("first-ask")).toEqual(COMPLETED);
  release();
  expect((await client.next("tokenUsage")).last.inputTokens).toBe(7);

  while (!requests.at(-1).text.includes("THE-SUMMARY")) await client.run("more");
  expect(requests.filter(asksForSummary)).toHaveLength(1);
  expect(requests.at(-1).outputs).toEqual([expect.stringContaining("late-2")]);
});

test("on demand: it cannot be steered, and an interrupt leaves the history whole", async ({ w }) => {
  const { requests } = await w.model([say("kept-answer"), () => {}, say("THE-SUMMARY")]);
  const client = await openClient(w);
  expect((await client.run({ type: "compact" })).error.message).toBe("There is nothing to compact yet.");
  await client.run("first-ask");
  client.thread.submit({ type: "compact" });
  await until(() => requests.length === 2);
  expect(await client.run("steer")).toMatchObject({ code: "notSteerable" });
  expect(await client.run({ type: "interrupt" })).toEqual({ status: "interrupted" });
  expect(await client.run({ type: "compact" })).toEqual(COMPLETED);
  expect(requests[2].body.input).toEqual(requests[1].body.input);
  await client.run("next");
  expect(requests[3].text).toContain("THE-SUMMARY");
  expect(requests[3].text).not.toContain("kept-answer");
});

test("an overflow compacts, and a summary that overflows too is asked for with whole rounds dropped", async ({
  w,
}) => {
  const steps = [1, 2, 3, 4, 5, 6].map((n) => shell(`seq ${n} 3000`));
  const inner = summarising(steps);
  let limit = Number.POSITIVE_INFINITY;
  const { requests } = await w.model(
    (request) => {
      if (request.outputs.length === steps.length) limit = request.raw.length / 2.5;
      return request.raw.length > limit ? OVERFLOW : inner(request);
    },
    { top: OPEN },
  );
  const client = await openClient(w);
  expect(await client.run("first-ask")).toEqual(COMPLETED);
  const summaries = requests.filter(asksForSummary);
  expect(summaries.length).toBeLessThanOrEqual(3);
  for (const { body, text } of summaries) {
    expectEachCallAnswered(body.input);
    expect(text).toContain("first-ask");
  }
  expect(summaries.at(-1).output).toContain("\n6\n7\n");
  expect(requests.at(-1).text).toContain("THE-SUMMARY");
});

test.for([
  ["is refused", refuse(400, { message: "no summaries here" })],
  ["is only ever a call", shell("touch ran")],
])("when the summary %s, the thread goes on from a digest", async ([, summary], { w }) => {
  const steps = [costing(FULL, say("my-remark"), shell("echo seen-$((6*7))"))];
  const { requests } = await w.model(summarising(steps, summary), { top: LIMIT });
  const client = await openClient(w);
  expect(await client.run("first-ask")).toEqual(COMPLETED);
  expect(requests.at(-1).said("user")).toMatch(/first-ask[\s\S]*You said: my-remark[\s\S]*seen-42/);
  expect(client.decisions("compaction")).toEqual(["downgraded by code", "compacted by code"]);
  expect(w.exists("ran")).toBe(false);
});

test.for([
  ["stays full", (index) => costing(FULL, shell(`echo ${index}`))],
  ["keeps overflowing", (index) => (index === 0 ? shell("true") : OVERFLOW)],
  [
    "fills with the same calls again",
    (_index, request) => costing(request.output ? FULL : 100, shell(request.output ? "echo b" : "echo a")),
  ],
])("a window that %s ends the turn after two poor compactions", async ([, step], { w }) => {
  const script = (request, _response, index) => (asksForSummary(request) ? say("S") : step(index, request));
  await w.model(script, { top: LIMIT });
  const client = await openClient(w);
  const { error } = await client.run("go");
  expect(error).toMatchObject({ kind: "overflow", message: expect.stringContaining("freed too little") });
  expect(client.decisions("compaction").filter((ruling) => !ruling.startsWith("trimmed"))).toEqual([
    "compacted by code",
    "compacted by code",
    "stopped by code",
  ]);
});

const REMOTE = { top: LIMIT, provider: 'capabilities = { remote_compaction = "v2" }' };
const ITEM = { type: "compaction", id: "cmp_1", encrypted_content: "opaque-bytes" };

test("the provider's item stands for the history, and becomes words before another model goes on", async ({
  w,
}) => {
  const script = [costing(FULL, shell("true")), ITEM, say("one"), say("THE-SUMMARY"), say("two")];
  const { requests } = await w.model(script, REMOTE);
  const first = await openClient(w);
  await first.run("first-ask");
  await first.close();
  expect(requests[1].body.input.at(-1)).toEqual({ type: "compaction_trigger" });
  expect(requests[2].body.input.at(-1)).toEqual(ITEM);

  await (await openClient(w, { flags: { model: "other" } }, resuming(first.thread.info.id))).run(
    "second-ask",
  );
  expect(requests.slice(3).map(({ body }) => body.model)).toEqual(["gpt-5.5", "other"]);
  expect(requests[3].body.input).toContainEqual(ITEM);
  expect(requests[4].text).toMatch(/first-ask.*THE-SUMMARY.*model_switch.*second-ask/);
  expect(requests[4].text).not.toContain("opaque-bytes");
});

test("a hand-over that was cut short is taken up again after a resume", async ({ w }) => {
  const script = [costing(FULL, shell("true")), ITEM, say("one"), say("THE-SUMMARY"), say("two")];
  const { requests } = await w.model(script, REMOTE);
  const first = await openClient(w);
  await first.run("first-ask");
  await first.thread.request("configure", { settings: { model: "other" } });
  await first.close();

  await (await openClient(w, { flags: { model: "other" } }, resuming(first.thread.info.id))).run("next");
  expect(requests.slice(3).map(({ body }) => body.model)).toEqual(["gpt-5.5", "other"]);
  expect(requests[4].text).not.toContain("opaque-bytes");
});

test("a switch back to the summary's writer needs no hand-over", async ({ w }) => {
  const { requests } = await w.model([costing(FULL, shell("true")), ITEM], REMOTE);
  const first = await openClient(w);
  await first.run("first-ask");
  await first.thread.request("configure", { settings: { model: "other" } });
  await first.close();

  await (await openClient(w, {}, resuming(first.thread.info.id))).run("next");
  expect(requests).toHaveLength(4);
  expectExtends(requests[3], requests[2]);
});

test("a goal and the rules beside it are told afresh, and not kept as a request", async ({ w }) => {
  w.write("AGENTS.md", "house-rule");
  const steps = [
    call("create_goal", { objective: "my-goal" }),
    costing(FULL, shell("true")),
    costing(FULL, shell("echo")),
    call("update_goal", { status: "complete" }),
  ];
  const { requests } = await w.model(summarising(steps), { top: LIMIT, tables: "[features]\ngoals = true" });
  await (await openClient(w)).run("first-ask");
  const after = requests[requests.findLastIndex(asksForSummary) + 1].said("user");
  expect(["<thread_goal>", "house-rule", "first-ask"].map((text) => count(after, text))).toEqual([1, 1, 1]);
});

test("a refused key costs no history", async ({ w }) => {
  const script = [costing(FULL, say("kept-answer")), refuse(401, { message: "bad key" }), say("THE-SUMMARY")];
  const { requests } = await w.model(script, { top: LIMIT });
  const client = await openClient(w);
  await client.run("first-ask");
  expect((await client.run("second-ask")).error.status).toBe(401);
  expect(await client.run("again")).toEqual(COMPLETED);
  expectExtends(requests[2], requests[0]);
  expect(requests[3].said("user")).toMatch(/second-ask[\s\S]*THE-SUMMARY/);
});

test("a provider that refuses its own compaction is asked for words", async ({ w }) => {
  const script = [costing(FULL, shell("true")), refuse(400, { message: "unknown item" }), say("THE-SUMMARY")];
  const { requests } = await w.model(script, REMOTE);
  expect(await (await openClient(w)).run("go")).toEqual(COMPLETED);
  expect(requests[3].text).toContain("THE-SUMMARY");
});

test("a switch to a smaller window has the larger model write the summary", async ({ w }) => {
  const { requests } = await w.model(summarising([costing(FULL, say("one"))]));
  const client = await openClient(w);
  await client.run("first-ask");
  await client.thread.request("configure", { settings: { model: "small" } });
  await client.run("second-ask");
  expect(requests.map((request) => [request.body.model, asksForSummary(request)])).toEqual([
    ["gpt-5.5", false],
    ["gpt-5.5", true],
    ["small", false],
  ]);
});

test("body_after_prefix counts only what the window has gained", async ({ w }) => {
  const top = `${LIMIT}\nmodel_auto_compact_token_limit_scope = "body_after_prefix"\ncompact_prompt = "my-own-prompt"`;
  const steps = [FULL, FULL + 40_000, FULL + 51_000].map((tokens) =>
    costing(tokens, shell(`echo ${tokens}`)),
  );
  const { requests } = await w.model(steps, { top });
  await (await openClient(w)).run("go");
  expect(requests.map(({ text }) => text.includes("my-own-prompt"))).toEqual([
    false,
    false,
    false,
    true,
    false,
  ]);
});

test("a message larger than the window is refused, and leaves the thread usable", async ({ w }) => {
  const { requests } = await w.model([], { top: "model_context_window = 16000" });
  const client = await openClient(w);
  expect((await client.run("word ".repeat(20_000))).message).toMatch(
    /about 25\d+ tokens.*16000.*Put the text in a file/,
  );
  expect(await client.run("short")).toEqual(COMPLETED);
  expect(requests.map(({ text }) => text.includes("word word"))).toEqual([false]);
});

test("the model can watch its window, keep notes and start afresh", async ({ w }) => {
  const script = [
    say("old-answer"),
    costing(
      240_000,
      call("get_context_remaining", {}),
      call("write_note", { name: "state", text: "half-done" }),
    ),
    call("new_context", {}),
    call("read_note", { name: "state" }),
  ];
  const { requests } = await w.model(script, { tables: "[features]\ntoken_budget = true" });
  const client = await openClient(w);
  await client.run("first-ask");
  await client.run("second-ask");
  expect(requests[2].outputs[0]).toMatch(/^You have \d+ tokens left in this context window\.$/);
  expect(count(requests[2].text, "Bring your notes up to date")).toBe(1);
  expect(requests[3].text).toMatch(/second-ask.*read_note reads: \\"state/);
  expect(requests[3].text).not.toMatch(/first-ask|old-answer/);
  expect(requests[4].outputs).toEqual(["half-done"]);
  expect(client.decisions("compaction")).toEqual(["trimmed by code", "compacted by model"]);
});
