import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { DEEP, family, hang, idIn, mailIn, spawnV1, wait } from "./support.ts";

const toolsOf = (request) => request.body.tools.map(({ name }) => name);
const waitForFirst = (request) => wait({ targets: [idIn(request)] });
const onFirst = (name, fields) => (request) =>
  call(name, { target: idIn(request), id: idIn(request), ...fields });

async function run(w, steps, options) {
  const { script, asked } = family(typeof steps === "function" ? steps(() => asked) : steps);
  await w.model(script, options);
  const client = await openClient(w, {}, { isAttended: false });
  expect(await client.run("the user's words")).toEqual({ status: "completed" });
  return { asked, client, last: asked.root.at(-1) };
}

test("exec prints Codex's events, waits for the child, and counts its usage", async ({ w }) => {
  const { script, asked } = family({ root: [spawnV1({ model: "other-model", reasoning_effort: "high" })] });
  const { items, events, threadId, requests } = await w.turn(script);
  const id = idIn(asked.root[1]);
  expect(items.find(({ type }) => type === "collab_tool_call")).toEqual({
    id: expect.any(String),
    type: "collab_tool_call",
    tool: "spawn_agent",
    sender_thread_id: threadId,
    receiver_thread_ids: [id],
    prompt: "a task",
    agents_states: { [id]: { status: "running", message: null } },
    status: "completed",
  });
  expect(mailIn(asked.root.at(-1))).toEqual([
    `<subagent_notification>\n{"agent_path":"${id}","status":{"completed":"alder is done"}}\n</subagent_notification>`,
  ]);
  expect(asked.alder[0].body).toMatchObject({ model: "other-model", reasoning: { effort: "high" } });
  expect(w.decisions().find(({ outcome }) => outcome === "spawned").turnId).toEqual(expect.any(String));
  expect((await w.run(["export", threadId])).stdout).toContain("Start /root/alder");
  expect(events.at(-1).usage.input_tokens).toBe(100 * requests.length);
  const meta = JSON.parse(w.read(w.rollouts().find((path) => path.includes(id))).split("\n")[0]).payload;
  expect(meta.source.subagent.thread_spawn).toMatchObject({
    parent_thread_id: threadId,
    depth: 1,
    agent_nickname: "Alder",
  });
});

test("the default first request is under 14 KB, and a small window gets no agent tools", async ({ w }) => {
  const firstRequest = async (options) => (await run(w, { root: [] }, options)).last;
  const usual = await firstRequest();
  expect(toolsOf(usual)).toContain("spawn_agent");
  expect(usual.raw.length).toBeLessThan(14_000);
  const top = "model_context_window = 32768";
  expect(toolsOf(await firstRequest({ top }))).not.toContain("spawn_agent");
  expect(toolsOf(await firstRequest({ top, tables: "[agents]\nenabled = true" }))).toContain("spawn_agent");
  expect(toolsOf(await firstRequest({ tables: "[features]\nmulti_agent = false" }))).not.toContain(
    "spawn_agent",
  );
});

test("a task is a message or items, and history is forked only on request", async ({ w }) => {
  const items = [{ type: "text", text: "from items" }];
  const root = [
    [spawnV1({ message: " " }), spawnV1({ items }), spawnV1({ agent_type: "nope" })],
    spawnV1({ message: undefined, items }),
    spawnV1({ fork_context: true }),
  ];
  const { asked, last } = await run(w, { root });
  expect(last.outputs.slice(0, 3)).toEqual([
    expect.stringContaining("`message` is empty"),
    "Give `message` or `items`, not both.",
    'unknown agent_type "nope". The roles are: default',
  ]);
  expect(asked.alder[0].said("user")).toContain("from items");
  expect(asked.alder[0].said("user")).not.toContain("the user's words");
  expect(asked.birch[0].said("user")).toContain("the user's words");
  expect(toolsOf(asked.alder[0])).not.toContain("spawn_agent");
});

test("a finished agent keeps its place until it is closed, and can be resumed", async ({ w }) => {
  const more = onFirst("send_input", { message: "more" });
  const root = [
    spawnV1(),
    waitForFirst,
    spawnV1(),
    onFirst("close_agent"),
    more,
    onFirst("resume_agent"),
    more,
  ];
  const { asked, last } = await run(w, { root }, { tables: "[agents]\nmax_threads = 1" });
  expect(last.outputs.slice(2, 5)).toEqual([
    "Agent limit reached: 1 are open. Close one that has finished.",
    '{"previous_status":{"completed":"alder is done"}}',
    "/root/alder is closed. Resume it first.",
  ]);
  expect(asked.alder[1].said("assistant")).toBe("alder is done");
});

test("send_input can interrupt first, and wait_agent checks its arguments", async ({ w }) => {
  const { last } = await run(w, (asked) => ({
    root: [
      spawnV1(),
      () =>
        until(() => asked().alder.length > 0).then(() =>
          onFirst("send_input", { message: "this instead", interrupt: true }),
        ),
      // It is raised to the minimum, so it does not run out.
      (request) => wait({ targets: [idIn(request)], timeout_ms: 0.001 }),
      [wait({ targets: ["x"], timeout_ms: 0 }), wait({ targets: [] }), wait({ targets: ["x"] })],
    ],
    alder: [hang, say("second answer")],
  }));
  expect(JSON.parse(last.outputs[2])).toEqual({
    status: { [idIn(last)]: { completed: "second answer" } },
    timed_out: false,
  });
  expect(mailIn(last)[0]).toContain("gave it another task");
  expect(last.outputs.slice(3)).toEqual([
    "`timeout_ms` must be greater than zero.",
    expect.stringContaining("`targets` is empty"),
    '{"status":{"x":"not_found"},"timed_out":false}',
  ]);
});

test("an agent closes only its descendants, and theirs go with them", async ({ w }) => {
  const close = (target) => call("close_agent", { target });
  const { asked, client } = await run(
    w,
    (asked) => ({
      root: [[spawnV1(), spawnV1()], () => until(() => asked().alder.length > 2).then(() => close("alder"))],
      alder: [[close("/root"), close("/root/alder"), spawnV1()], close("/root/birch"), hang],
      cedar: [hang],
    }),
    { tables: DEEP },
  );
  expect(asked.alder[1].outputs.slice(0, 2)).toEqual(
    Array(2).fill("An agent cannot do that to the root or to itself."),
  );
  const agents = await client.thread.request("listAgents", {});
  expect(agents.map(({ path, state }) => `${path} ${state.status}`)).toEqual([
    "/root/alder shutdown",
    "/root/alder/cedar shutdown",
    "/root/birch completed",
  ]);
  expect(asked.alder[2].output).toBe("An agent may close only those that it started, and theirs.");
});
