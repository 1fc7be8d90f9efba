import { getHeapCodeStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect } from "vitest";
import { keptRequests } from "../../src/context/compaction/kept-requests.ts";
import { tokensOfEntries } from "../../src/context/tokens.ts";
import { textMessage } from "../../src/protocol/history.ts";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, say, shell, streamItems } from "../support/scripted-model.mjs";
import { asksForSummary, costing, expectEachCallAnswered, expectExtends, summarising } from "./support.ts";

const SETTINGS = [
  { settings: { sandbox_mode: "read-only" } },
  { settings: { sandbox_mode: "workspace-write" } },
  { settings: { approval_policy: "never" } },
  { settings: { model_reasoning_effort: "high" } },
  { settings: { developer_instructions: "be brief" } },
  { settings: { model: "other" } },
  { settings: { tools: { update_plan: { enabled: false } } } },
  { mode: { name: "plan" } },
  { mode: { name: "default" } },
];
const setting = fc.constantFrom(...SETTINGS).map((change) => ({ change }));
const step = fc.oneof(
  fc.constantFrom("call", "calls", "steer", "interrupt", "drop", "fill", "mail"),
  setting,
);
const action = fc.oneof(
  { weight: 3, arbitrary: fc.array(step, { maxLength: 4 }) },
  { weight: 1, arbitrary: setting },
  { weight: 2, arbitrary: fc.constantFrom("resume", "compact", "rules") },
);

test("every request extends the one before, unless a compaction, a switch or new tools lie between", async ({
  w,
}) => {
  let client;
  let steps = [];
  let serial = 0;
  const work = () => call("update_plan", { plan: [{ step: `step ${++serial}`, status: "pending" }] });
  /** Streams a call, and leaves the response hanging for `then` to end. */
  const cut = (then) => (_request, response) => {
    streamItems(response, [work()]);
    setTimeout(() => then(response), serial % 3);
  };
  const replies = {
    call: work,
    calls: () => [say("a remark"), work(), call("no_such_tool", "{broken")],
    steer: () => cut(() => client.send(`steer ${++serial}`)),
    interrupt: () => cut(() => client.thread.submit({ type: "interrupt" })),
    drop: () => cut((response) => response.end()),
    fill: () => costing(900_000, work()),
    mail: () => client.thread.submit({ type: "mail", mail: { role: "user", text: "news" } }) && work(),
  };
  const reply = (request) => {
    const next = asksForSummary(request) ? undefined : steps.shift();
    if (next?.change) return client.thread.request("configure", next.change).then(work);
    return next ? replies[next]() : say(`answer ${++serial}`);
  };
  const { requests } = await w.model(reply);

  async function act(action) {
    if (Array.isArray(action)) {
      steps = [...action];
      await client.run(`prompt ${++serial}`);
    } else if (action.change) await client.thread.request("configure", action.change);
    else if (action === "compact") await client.run({ type: "compact" });
    else if (action === "rules") w.write("AGENTS.md", `rule ${++serial}`);
    else {
      await client.close();
      client = await openClient(w, {}, resuming(client.thread.info.id));
    }
  }

  let extensions = 0;
  const property = fc.asyncProperty(fc.array(action, { minLength: 4, maxLength: 10 }), async (actions) => {
    requests.length = 0;
    client = await openClient(w);
    for (const each of [["call"], ...actions, []]) await act(each);
    await client.close();

    for (const [index, request] of requests.entries()) {
      expectEachCallAnswered(request.body.input);
      const before = requests[index - 1];
      const shapeOf = ({ body }) => JSON.stringify([body.model, body.tools]);
      if (!before || asksForSummary(before) || shapeOf(before) !== shapeOf(request)) continue;
      if (asksForSummary(request) && request.body.input.length <= before.body.input.length) continue;
      expectExtends(request, before);
      extensions++;
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 30 });
  expect(extensions).toBeGreaterThan(200);
}, 180_000);

test("the requests that survive fit their budget, begin with the first, and survive again unchanged", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 9000 }), { minLength: 1, maxLength: 12 });
  const property = fc.property(sizes, fc.integer({ min: 400, max: 5000 }), (lengths, budget) => {
    const history = lengths.map((length, index) => textMessage("user", `#${index} ${"é".repeat(length)}`));
    const kept = keptRequests(history, budget);
    expect(tokensOfEntries(kept)).toBeLessThanOrEqual(budget);
    expect(kept[0].content[0].text).toMatch(/^#0 /);
    expect(kept.at(-1).content[0].text).toMatch(new RegExp(`^#${lengths.length - 1} `));
    expect(keptRequests(kept, budget)[0]).toEqual(kept[0]);
  });
  fc.assert(property, { seed: 5 });
});

/** The data that is still in use. Compiled code is left out, since it grows as the optimiser finds time. */
function liveBytes() {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  // Dead buffers are freed on another thread after a collection, and only the next one waits for that.
  collect();
  collect();
  const compiled = getHeapCodeStatistics().code_and_metadata_size;
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers - compiled;
}

test("100 turns and 2,000 steps in 16,000 tokens keep the first request and the rules, in flat memory", async ({
  w,
}) => {
  const WINDOW = 16_000;
  w.write("AGENTS.md", "house-rule");
  w.write("notes.txt", "a line of some length, to fill the window with\n".repeat(3000));
  let steps = 0;
  let largest = 0;
  let last;
  const { requests } = await w.model(
    (request) => {
      requests.length = 0;
      last = request;
      const tokens = Math.ceil(request.raw.length / 4);
      largest = Math.max(largest, tokens);
      if (asksForSummary(request)) return costing(tokens, say("the story so far"));
      const read = call("read_file", { path: "notes.txt", offset: ++steps, limit: 40 });
      return costing(tokens, steps % 20 === 0 ? say("done") : read);
    },
    { slug: "small", top: `model_context_window = ${WINDOW}` },
  );
  const client = await openClient(w);
  const early = [];
  const late = [];
  for (let turn = 0; turn < 100; turn++) {
    expect(await client.run(turn === 0 ? "first-ask" : `request ${turn} ${"pad ".repeat(50)}`)).toEqual({
      status: "completed",
    });
    client.seen.length = 0;
    if (turn >= 20 && turn < 25) early.push(liveBytes());
    if (turn >= 95) late.push(liveBytes());
  }
  expect(steps).toBe(2000);
  expect(largest).toBeLessThan(WINDOW);
  expect(last.said("user")).toMatch(/house-rule[\s\S]*first-ask[\s\S]*request 99/);
  // The results of the 1,500 steps in between come to 3 MB. A leak raises the floor; work in flight does not.
  expect(Math.min(...late) - Math.min(...early)).toBeLessThan(1.5e6);
}, 240_000);

sandboxTest(
  "one turn: a failing test, a denial, an approved escalation, a compaction and the fix",
  async ({ w }) => {
    w.write("sum.sh", "echo $(($1 - $2))\n");
    const check = '[ "$(sh sum.sh 2 3)" = 5 ] && echo PASS || { echo FAIL; exit 1; }';
    const install = "echo ready > ~/tool";
    const steps = [
      shell(check),
      shell(install),
      costing(
        60_000,
        shell(install, { sandbox_permissions: "require_escalated", justification: "needs it" }),
      ),
      patch("*** Update File: sum.sh", "@@", "-echo $(($1 - $2))", "+echo $(($1 + $2))"),
      shell(check),
    ];
    const { requests } = await w.model(summarising(steps), { top: "model_auto_compact_token_limit = 50000" });
    const client = await openClient(w);
    const asked = await client.turn((request) =>
      request.reason.includes("needs it")
        ? request.choices.find(({ reach }) => reach?.type === "unsandboxed")
        : { type: "decline" },
    );

    expect(asked.at(-1).action.command).toContain(install);
    expect(requests.find(asksForSummary).outputs).toEqual([
      expect.stringContaining("FAIL"),
      expect.stringContaining("Read-only file system"),
      expect.stringContaining("exited with code 0"),
    ]);
    expect(w.read("~/tool")).toBe("ready\n");
    expect(requests.at(-1).outputs).toEqual([
      expect.stringContaining("Success"),
      expect.stringContaining("PASS"),
    ]);
    const story = w.decisions().map(({ kind, outcome }) => `${kind} ${outcome}`);
    expect(story.join(", ")).toMatch(
      /denial .*command approved.*compaction compacted.*patch allowed.*turn completed$/,
    );
  },
);
