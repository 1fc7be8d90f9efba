import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { patch, refuse, say, sendData, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const unconfined = { flags: { sandbox_mode: "danger-full-access" } };

/** A response that begins a message and never ends. */
function stall(_request, response) {
  sendData(response, { type: "response.output_item.added", item: say("", { id: "msg_stalled" }) });
  sendData(response, { type: "response.output_text.delta", item_id: "msg_stalled", delta: "Half a" });
}

function expectEveryItemCompleted(events) {
  const ids = (type) => events.filter((event) => event.type === type).map((event) => event.item.id);
  expect(ids("itemCompleted").sort()).toEqual(ids("itemStarted").sort());
}

test("input during a response cuts it short and steers the same turn", async ({ w }) => {
  const model = await w.model([stall, say("Changed course.")]);
  const client = await openClient(w);
  client.send("first");
  const started = await client.next("itemDelta");
  client.send("second");

  expect((await client.next("inputAccepted")).turnId).toBe(started.turnId);
  expect(await client.next("turnCompleted")).toMatchObject({
    turnId: started.turnId,
    end: { status: "completed" },
  });
  expect(model.requests[1].said("user")).toMatch(/first\nsecond$/);
  expect(model.requests[1].text).not.toContain("Half a");
  expect(client.seen.find((event) => event.item?.cutShort).item.text).toBe("Half a");
  expectEveryItemCompleted(client.seen);
});

test("input during a command lets it finish, and follows its result", async ({ w }) => {
  const model = await w.model([
    shell("until [ -e go ]; do sleep 0.02; done; echo finished", { yield_time_ms: 30000 }),
  ]);
  const client = await openClient(w, unconfined);
  client.send("first");
  await client.next("tokenUsage");
  client.send("second");
  await client.next("inputAccepted");
  w.write("go", "");

  await client.next("turnCompleted");
  const [result, steer] = model.requests[1].body.input.slice(-2);
  expect(result.output).toContain("finished");
  expect(steer.content[0].text).toBe("second");
});

test("input after a turn has ended starts another", async ({ w }) => {
  await w.model([say("one"), say("two")]);
  const client = await openClient(w);
  client.send("first");
  const first = await client.next("turnCompleted");
  client.send("second");
  expect((await client.next("turnCompleted")).turnId).not.toBe(first.turnId);
});

test.for([
  ["empty input", " \n", {}, /empty/],
  ["another turn's id", "more", { expectedTurnId: "other" }, /meant for turn other/],
  ["another schema", "more", { outputSchema: { type: "object" } }, /another output schema/],
])("steering with %s is refused", async ([, text, fields, message], { w }) => {
  await w.model([stall]);
  const client = await openClient(w);
  client.send("first");
  await client.next("itemDelta");
  const submissionId = client.send(text, fields);
  expect(await client.next("submissionRefused", "inputAccepted")).toMatchObject({
    submissionId,
    message: expect.stringMatching(message),
  });
});

test("an interrupt answers every call, and the thread goes on", async ({ w }) => {
  const calls = [shell("echo so-far; touch started; sleep 600"), patch("*** Add File: late.txt", "+x")];
  const model = await w.model([calls, say("back")]);
  const client = await openClient(w, unconfined);
  client.send("first");
  await until(() => w.exists("started"));
  client.thread.submit({ type: "interrupt" });
  client.send("second");

  expect((await client.next("turnCompleted")).end.status).toBe("interrupted");
  expect((await client.next("turnCompleted")).end.status).toBe("completed");
  expect(model.requests[1].outputs[0]).toMatch(
    /^Wall time: [\d.]+ seconds\naborted by user\nOutput:\nso-far\n/,
  );
  expect(model.requests[1].outputs[1]).toBe("aborted before dispatch");
  expect(model.requests[1].said("user")).toMatch(/<turn_aborted>[\s\S]*second$/);
  expect(w.exists("late.txt")).toBe(false);
  expectEveryItemCompleted(client.seen);
});

test("an interrupt ends the wait before a retry", async ({ w }) => {
  await w.model([refuse(429, { message: "later" }, { "retry-after": "240" })]);
  const client = await openClient(w);
  client.send("go");
  expect((await client.next("retrying")).waitMs).toBeGreaterThanOrEqual(240_000);
  client.thread.submit({ type: "interrupt" });
  expect((await client.next("turnCompleted")).end.status).toBe("interrupted");
});

sandboxTest("an interrupt withdraws a pending approval", async ({ w }) => {
  await w.model([shell("touch ~/out", { sandbox_permissions: "require_escalated" })]);
  const client = await openClient(w);
  client.send("go");
  const { request } = await client.next("approvalRequested");
  client.thread.submit({ type: "interrupt" });
  expect((await client.next("approvalResolved")).requestId).toBe(request.id);
  await client.next("turnCompleted");

  client.thread.submit({ type: "answerApproval", requestId: request.id, answer: { type: "accept" } });
  expect((await client.next("submissionRefused")).message).toContain("No approval");
  expect(w.exists("~/out")).toBe(false);
  expectEveryItemCompleted(client.seen);
});
