import fs from "node:fs";
import { expect, test } from "vitest";
import { openServer } from "../app-server/support.ts";
import { say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { startRealtime, textsOf, toneFile, voiceConfig } from "./support.ts";

async function openVoiceServer(script, options = {}) {
  const { w, model, client, connect } = await openServer(script);
  const realtime = await startRealtime(w);
  w.configure(model.url, voiceConfig(realtime));
  const threadId = await client.startThread();
  const call = (name, params) => client.call(`thread/realtime/${name}`, { threadId, ...params });
  const next = async (name) => (await client.next(`thread/realtime/${name}`)).params;
  await call("start", { outputModality: "audio", ...options });
  return { w, realtime, client, connect, threadId, call, next };
}

const chunk = (bytes, fields) => ({
  audio: { data: bytes.toString("base64"), sampleRate: 24_000, numChannels: 1, ...fields },
});

test("an audio file goes in, the spoken answer comes out, and no audio is stored", async () => {
  const { w, realtime, threadId, call, next } = await openVoiceServer([say("All pass.")]);
  const [question, answer] = [toneFile(w, "question.pcm", 440, 1), toneFile(w, "answer.pcm", 660, 0.5)];
  expect(await next("started")).toEqual({ threadId, realtimeSessionId: expect.any(String), version: "v2" });
  const starts = Array.from({ length: 10 }, (_, index) => index * 4800);
  await Promise.all(
    starts.map((start) => call("appendAudio", chunk(question.subarray(start, start + 4800)))),
  );
  await realtime.gets("input_audio_buffer.append", 10);
  expect(realtime.audio().equals(question)).toBe(true);

  realtime.hears("run tests");
  realtime.delegates("c1", "run tests");
  await realtime.gets("response.create");
  realtime.plays(answer);
  realtime.send({ type: "response.output_audio_transcript.delta", delta: "They pass" });
  expect(await next("transcript/done")).toEqual({ threadId, role: "user", text: "run tests" });
  expect(await next("transcript/delta")).toEqual({ threadId, role: "assistant", delta: "They pass" });
  expect(await next("outputAudio/delta")).toEqual({
    threadId,
    ...chunk(answer, { samplesPerChannel: 12_000, itemId: "said" }),
  });
  await call("stop");
  expect(await next("closed")).toEqual({ threadId, reason: "requested" });

  const paths = fs.readdirSync(w.home, { recursive: true }).map((name) => w.path(`~/${name}`));
  const stored = Buffer.concat(
    paths.filter((path) => fs.statSync(path).isFile()).map((path) => w.read(path, null)),
  );
  const samples = [question, answer].map((audio) => audio.subarray(0, 60));
  expect(stored.includes("All pass.")).toBe(true);
  expect(
    samples.some((sample) => stored.includes(sample) || stored.includes(sample.toString("base64"))),
  ).toBe(false);
});

test("bad audio and other protocols are refused, and the conversation goes on", async () => {
  const { realtime, call, next } = await openVoiceServer([]);
  const sample = Buffer.alloc(2);
  const refusals = [
    ["appendAudio", chunk(sample, { sampleRate: 44_100 }), "one channel at 24000 Hz"],
    ["appendAudio", chunk(sample, { data: "not base64!" }), "must be base64"],
    ["appendAudio", chunk(Buffer.alloc(3)), "whole 16-bit samples"],
    ["appendAudio", chunk(Buffer.alloc(900_000)), "shorter pieces"],
    ["start", { outputModality: "audio", transport: { type: "webrtc" } }, 'only the transport "websocket"'],
    ["start", { outputModality: "audio", transport: { type: "webrtc", sdp: "" } }, '"websocket"'],
  ];
  for (const [name, params, message] of refusals) await expect(call(name, params)).rejects.toThrow(message);
  await call("appendAudio", chunk(sample));
  await realtime.gets("input_audio_buffer.append");
  expect(realtime.audio()).toEqual(sample);

  realtime.socket.terminate();
  expect((await next("error")).message).toContain("lost its connection");
  expect((await next("closed")).reason).toBe("error");
});

test("a client can pass the answers on itself, and its conversation ends when it leaves", async () => {
  const { realtime, client, connect, threadId, call } = await openVoiceServer([say("Long answer.")], {
    clientManagedHandoffs: true,
  });
  realtime.delegates("c1", "go");
  await client.next("turn/completed");
  await call("appendSpeech", { text: "Short answer." });
  await realtime.gets("response.create");
  expect(textsOf(realtime.items())).toEqual(["[BACKEND] Short answer."]);

  const other = await connect().initialize();
  await other.call("thread/resume", { threadId });
  client.connection.close();
  expect((await other.next("thread/realtime/closed")).params.reason).toBe("requested");
  await until(() => realtime.connections() === 0);
});
