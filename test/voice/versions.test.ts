import fc from "fast-check";
import { expect } from "vitest";
import { piecesOf } from "../../src/model/realtime/v3.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { openVoice, startRealtime, voiceConfig } from "./support.ts";

const PCM = { type: "audio/pcm", rate: 24_000 };
const BRIEF = { prompt: "P", includesContext: false };
const asInput = (text) => [{ type: "input_text", text }];

test("version 1 hands a request off, and gets the agent's answer", async ({ w }) => {
  const { realtime, requests, client, start, update } = await openVoice(w, [say("All pass.")]);
  await start({ ...BRIEF, version: "v1" });
  expect(realtime.request).toMatchObject({
    url: "/v1/realtime?intent=quicksilver&model=gpt-realtime-1.5",
    headers: { "openai-alpha": "quicksilver=v1" },
  });
  const audio = (fields) =>
    realtime.send({ type: "conversation.output_audio.delta", channels: 1, ...fields });
  audio({ delta: "BBBB", sample_rate: 8000 });
  expect((await update("trouble")).message).toContain("not 1 at 8000 Hz");
  audio({ delta: "AAAA", sample_rate: 24_000 });
  expect((await update("audio")).data).toBe("AAAA");

  await client.thread.request("sendVoiceAudio", { data: "AAA=" });
  await client.thread.request("speakVoiceText", { text: "One moment." });
  realtime.send({ type: "conversation.input_transcript.turn_marked", transcript: "run the tests" });
  realtime.send({ type: "conversation.handoff.requested", handoff_id: "h1", input_transcript: "run tests" });
  await realtime.gets("conversation.handoff.append", 2);
  expect(requests[0].said("user")).toContain(
    "<input>run tests</input>\n  <transcript_delta>user: run the tests<",
  );
  expect(realtime.received).toEqual([
    {
      type: "session.update",
      session: {
        type: "quicksilver",
        instructions: "P",
        audio: { input: { format: PCM }, output: { voice: "cove" } },
      },
    },
    { type: "input_audio_buffer.append", audio: "AAA=" },
    { type: "conversation.handoff.append", handoff_id: "codex", output_text: "One moment." },
    {
      type: "conversation.handoff.append",
      handoff_id: "h1",
      output_text: '"Agent Final Message":\n\nAll pass.',
    },
  ]);
});

test("version 3 delegates what was just said, once, and gets the answer in pieces", async ({ w }) => {
  const onSetup = ({ send }) => send({ type: "session.started", session: { id: "s" } });
  const { realtime, requests, client, start, update } = await openVoice(w, [say("é".repeat(300))], {
    onSetup,
  });
  await start({ ...BRIEF, version: "v3", initialItems: [{ role: "user", text: "hi" }], saysFiller: false });
  expect(realtime.request).toMatchObject({
    url: "/v1/live?model=gpt-live-1.1-codex",
    headers: { "openai-alpha": "quicksilver=v2" },
  });
  realtime.send({ type: "output_transcript.added", item: { text: "Sure" } });
  expect(await update("transcriptDelta")).toMatchObject({ role: "assistant", delta: "Sure" });
  realtime.send({ type: "output_audio.delta", audio: "AAAA" });
  expect((await update("audio")).data).toBe("AAAA");

  await client.thread.request("sendVoiceAudio", { data: "AAA=" });
  await client.thread.request("speakVoiceText", { text: "Wait." });
  realtime.send({ type: "turn.done", turn: { role: "user", transcript: "run tests" } });
  const item = { type: "delegation", target: "client", id: "d1", content: [] };
  for (const sent of [{ ...item, id: "d0", target: "responses" }, item, item])
    realtime.send({ type: "delegation.created", item: sent });
  await realtime.gets("delegation.context.append", 2);
  expect(requests[0].said("user").match(/<input>.*/g)).toEqual(["<input>run tests</input>"]);
  const answer = (text) => ({
    type: "delegation.context.append",
    delegation_item_id: "d1",
    content: asInput(text),
  });
  expect(realtime.received).toEqual([
    {
      type: "session.update",
      session: {
        instructions: "P",
        delegation: { type: "client", ack_filler: false },
        initial_items: [{ type: "message", role: "user", content: asInput("hi") }],
      },
    },
    { type: "input_audio.append", audio: "AAA=" },
    { type: "session.context.append", channel: "speakable", content: asInput("Wait.") },
    answer("é".repeat(250)),
    answer("é".repeat(50)),
  ]);
});

test("the pieces of a text are whole characters, within the limit, and add up to it", () => {
  const holds = (text) => {
    const pieces = [...piecesOf(text)];
    expect(pieces.map((piece) => Buffer.from(piece).toString()).join("")).toBe(text);
    expect(pieces.filter((piece) => Buffer.byteLength(piece) > 500)).toEqual([]);
  };
  fc.assert(fc.property(fc.string({ unit: "binary", minLength: 200, maxLength: 600 }), holds), {
    seed: 1,
    numRuns: 30,
  });
});

test("a transcription gets only sound, and neither it nor the agent hears of the other", async ({ w }) => {
  const realtime = await startRealtime(w);
  const { requests } = await w.model([], voiceConfig(realtime, '[realtime]\ntype = "transcription"'));
  const client = await openClient(w);
  await client.thread.request("startVoice", {});
  expect((await client.next("voice")).update).toMatchObject({ type: "started", onlyTranscribes: true });
  realtime.delegates("c1", "overheard");
  realtime.hears("dictated");
  expect((await client.next("voice")).update).toEqual({ type: "transcript", role: "user", text: "dictated" });
  await client.run("typed");
  await expect(client.thread.request("speakVoiceText", { text: "x" })).rejects.toThrow("only transcribes");
  await client.thread.request("sendVoiceAudio", { data: "AAA=" });
  await realtime.gets("input_audio_buffer.append");

  const input = { format: PCM, transcription: { model: "gpt-4o-mini-transcribe" } };
  expect(realtime.received).toEqual([
    { type: "session.update", session: { type: "transcription", audio: { input } } },
    { type: "input_audio_buffer.append", audio: "AAA=" },
  ]);
  expect(requests.map(({ text }) => text).join()).not.toMatch(/overheard|dictated|realtime_conversation/);
});

test("what a version lacks is refused before anything is sent, and its server's refusal is told", async ({
  w,
}) => {
  const onSetup = ({ send }) => send({ type: "error", error: { message: "no such voice" } });
  const { realtime, start } = await openVoice(w, [], { onSetup });
  await expect(start({ version: "v1", output: "text" })).rejects.toThrow("always speaks");
  expect(realtime.request).toBeUndefined();
  for (const version of ["v1", "v3"]) await expect(start({ version })).rejects.toThrow("no such voice");
});

test("version 2 starts without a client's initial items, and says so", async ({ w }) => {
  const { client, start } = await openVoice(w);
  await start({ initialItems: [{ role: "user", text: "x" }] });
  expect((await client.next("warning")).message).toContain("initial items are left out");
});
