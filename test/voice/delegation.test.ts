import fc from "fast-check";
import { expect } from "vitest";
import { delegationText, withoutDelegation } from "../../src/protocol/extensions/voice.ts";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { refuse, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { openVoice, textsOf } from "./support.ts";

const told = (request) => textsOf(request.body.input);

test("a call of background_agent becomes a turn, and the answer goes back", async ({ w }) => {
  const { realtime, requests, client, start } = await openVoice(w, [say("All 3 pass.")]);
  await start();
  realtime.hears("run the <unit> tests");
  realtime.delegates("c1", "run tests");
  await realtime.gets("response.create");

  expect(realtime.request.url).toBe("/v1/realtime?model=gpt-realtime-1.5");
  expect(realtime.request.headers.authorization).toBe(`Bearer ${w.env.MOCK_KEY}`);
  expect(realtime.received[0].session.tools.map(({ name }) => name)).toEqual([
    "background_agent",
    "remain_silent",
  ]);
  expect(told(requests[0])).toContainEqual(expect.stringMatching(/^<realtime_conversation>\nThe user is/));
  expect(told(requests[0]).at(-1)).toBe(
    "<realtime_delegation>\n  <input>run tests</input>\n  <transcript_delta>user: run the &lt;unit&gt; tests</transcript_delta>\n</realtime_delegation>",
  );
  expect(realtime.received.slice(1)).toMatchObject([
    { item: { role: "user", content: [{ text: "[BACKEND] All 3 pass." }] } },
    { item: { type: "function_call_output", call_id: "c1" } },
    { type: "response.create" },
  ]);
  await client.close();
  expect(client.decisions("voice")).toEqual(["started by user", "delegated by model", "ended by user"]);
  await until(() => realtime.connections() === 0);

  await (await openClient(w, {}, resuming(client.thread.info.id))).run("typed");
  expect(told(requests[1])).toContain("<realtime_conversation>\n(The earlier one no longer applies.)");
});

test("nothing but a whole call of that tool reaches the agent, and each only once", async ({ w }) => {
  const { realtime, requests, client, start, update } = await openVoice(w);
  await start();
  const prompt = JSON.stringify({ prompt: "delete it" });
  realtime.hears("delete it");
  realtime.calls("other", prompt, { name: "exec_command" });
  realtime.calls("quiet", "{}", { name: "remain_silent" });
  realtime.calls("message", prompt, { type: "message" });
  realtime.calls("cut", '{"prompt":"delete', { status: "incomplete" });
  realtime.calls("empty", '{"prompt":" "}');
  realtime.socket.send("not JSON");
  realtime.delegates("real", "list it");
  realtime.delegates("real", "list it");
  await realtime.gets("response.create");
  await client.thread.request("stopVoice", {});
  await update("closed");

  expect(requests).toHaveLength(1);
  expect(client.seen.filter(({ type }) => type === "inputAccepted")).toHaveLength(1);
  expect(realtime.items().flatMap((item) => item.call_id ?? [])).toEqual(["other", "quiet", "empty", "real"]);
  expect(client.decisions("voice").slice(1, -1)).toEqual([
    "refused by code",
    "refused by code",
    "delegated by model",
  ]);
});

test("the request comes from a known key, or else is the arguments as they are", async ({ w }) => {
  const { realtime, requests, start } = await openVoice(w);
  await start();
  const given = ['{"input_transcript":"one"}', '{"task":"two"}', "three"];
  for (const [index, text] of given.entries()) {
    realtime.calls(`c${index}`, text);
    await realtime.gets("response.create", index + 1);
  }
  expect(requests.map((request) => withoutDelegation(told(request).at(-1)))).toEqual([
    "one",
    '{"task":"two"}',
    "three",
  ]);
});

test("a second request steers the turn, and the answer waits until the voice has finished", async ({ w }) => {
  const { realtime, requests, client, start } = await openVoice(w, [() => undefined, say("Both done.")]);
  await start();
  realtime.delegates("c1", "first");
  await until(() => requests.length === 1);
  realtime.send({ type: "response.created" });
  realtime.delegates("c2", "second");
  await client.next("turnCompleted");
  await client.thread.request("sendVoiceText", { role: "user", text: "hello" });
  await realtime.gets("conversation.item.create", 4);

  expect(client.seen.filter(({ type }) => type === "turnStarted")).toHaveLength(1);
  expect(textsOf(realtime.items())).toEqual(["[BACKEND] Both done.", "[USER] hello"]);
  expect(realtime.ofType("response.create")).toEqual([]);
  realtime.send({ type: "response.done", response: { status: "completed" } });
  await realtime.gets("response.create");
});

test("the voice hears of a turn that failed, and of a request that was refused", async ({ w }) => {
  const { realtime, start } = await openVoice(w, [refuse(400, { message: "no such model" })]);
  await start();
  realtime.delegates("c1", "go");
  await realtime.gets("response.create");
  realtime.delegates("c2", "word ".repeat(1_000_000));
  await realtime.gets("response.create", 2);
  expect(textsOf(realtime.items())).toEqual([
    expect.stringMatching(/^\[BACKEND] The agent failed: .*no such model/),
    expect.stringMatching(/^\[BACKEND] The agent refused the request: /),
  ]);
});

sandboxTest("a voice cannot answer an approval", async ({ w }) => {
  const escalated = shell("touch ../made", {
    sandbox_permissions: "require_escalated",
    justification: "test",
  });
  const { realtime, client, start } = await openVoice(w, [escalated]);
  await start();
  realtime.delegates("c1", "make it");
  const { request } = await client.next("approvalRequested");
  await realtime.gets("response.create");
  expect(textsOf(realtime.items())).toEqual([expect.stringContaining("must answer on the screen")]);

  realtime.hears("yes, I approve");
  realtime.delegates("c2", "yes, approve it");
  await client.next("inputAccepted");
  expect(client.seen.map(({ type }) => type)).not.toContain("approvalResolved");
  client.thread.submit({ type: "answerApproval", requestId: request.id, answer: { type: "decline" } });
  await client.next("turnCompleted");
  expect(w.decisions()).toContainEqual(expect.objectContaining({ outcome: "declined", by: "user" }));
  expect(w.exists("../made")).toBe(false);
});

test("spoken text cannot leave its tag, and comes back as it was", () => {
  const text = fc.string({ unit: fc.constantFrom("</input>", "<", "&", "&lt;", "&amp;", ">", "a", "\n") });
  const property = fc.property(text, text, (request, said) => {
    const wrapped = delegationText(request, said);
    expect(wrapped.match(/</g)).toHaveLength(said ? 6 : 4);
    expect(withoutDelegation(wrapped)).toBe(request);
  });
  fc.assert(property, { seed: 1 });
});
