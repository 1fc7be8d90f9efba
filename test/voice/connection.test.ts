import { expect, onTestFinished, vi } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";
import { openVoice, startRealtime, toneFile } from "./support.ts";

test("voice is off until it is asked for", async ({ w }) => {
  await w.model([]);
  const { thread } = await openClient(w);
  await expect(thread.request("startVoice", {})).rejects.toThrow(
    /Voice is off.*--enable realtime_conversation/,
  );
});

test("an agent whose provider has no voice can borrow another's, with that one's key", async ({ w }) => {
  const realtime = await startRealtime(w);
  const tables = `[model_providers.talk]\nbase_url = "${realtime.url.replace("ws", "http")}"\nenv_key = "TALK_KEY"`;
  await w.model([], { wire: "anthropic", tables });
  async function start(...overrides) {
    const { thread } = await openClient(w, { enableFeatures: ["realtime_conversation"], overrides });
    return thread.request("startVoice", {});
  }
  await expect(start()).rejects.toThrow('"mock" has no Realtime API. Set realtime.provider');
  await expect(start('realtime.provider="talk"')).rejects.toThrow("TALK_KEY");
  w.env.TALK_KEY = "sk-talk";
  await start('realtime.provider="talk"');
  expect(realtime.request.headers.authorization).toBe("Bearer sk-talk");
});

const echoesKey = ({ send, request }) =>
  send({
    type: "error",
    error: { code: "invalid_api_key", message: `Wrong: ${request.headers.authorization}` },
  });

test.for([
  ["at the upgrade", { status: 401 }, /401\. Check the provider's API key/],
  [
    "in an event",
    { onSetup: echoesKey },
    /refused: Wrong: Bearer \[redacted]\. Check the provider's API key/,
  ],
  [
    "by hanging up",
    { onSetup: ({ socket }) => socket.close(3000, "bad key") },
    /bad key\. Check the provider's API key/,
  ],
  [
    "for want of the API",
    { status: 404 },
    /404\. Check the network, and that the provider has a Realtime API/,
  ],
])("a server that refuses %s is explained, each time", async ([, server, message], { w }) => {
  const { realtime, start } = await openVoice(w, [], server);
  await expect(start()).rejects.toThrow(message);
  await expect(start()).rejects.toThrow(message);
  await until(() => realtime.connections() === 0);
});

test("a dropped connection is explained without the key, and voice starts again", async ({ w }) => {
  const { realtime, client, start, update } = await openVoice(w);
  await start();
  await expect(start()).rejects.toThrow("already has a voice conversation");
  echoesKey(realtime);
  expect((await update("trouble")).message).toContain("Wrong: Bearer [redacted]");
  realtime.socket.close(1011, w.env.MOCK_KEY);
  expect((await update("closed")).error).toMatch(/lost its connection: \[redacted]\. Check the network/);
  await expect(client.thread.request("sendVoiceAudio", { data: "AAA=" })).rejects.toThrow(
    "lost its connection",
  );
  await start();
  await update("started");
  expect(client.decisions("voice")).toEqual(["started by user", "ended by code", "started by user"]);
});

test("a server that falls silent counts as lost", async ({ w }) => {
  const { start, update } = await openVoice(w, [], { autoPong: false });
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  await start();
  vi.advanceTimersByTime(40_000);
  expect((await update("closed")).error).toContain("the server has stopped answering");
});

test("a stop while it connects leaves nothing open", async ({ w }) => {
  const { realtime, client, start } = await openVoice(w, [], { onSetup() {} });
  const starting = expect(start()).rejects.toThrow("stopped before it had started");
  await realtime.gets("session.update");
  await client.thread.request("stopVoice", {});
  await starting;
  await until(() => realtime.connections() === 0);
});

test("audio does not pile up behind a server that reads none", async ({ w }) => {
  const { realtime, client, start } = await openVoice(w);
  await start();
  realtime.socket.pause();
  const data = Buffer.alloc(720_000).toString("base64");
  async function sendSixtyMegabytes() {
    for (let count = 0; count < 64; count++) await client.thread.request("sendVoiceAudio", { data });
  }
  await expect(sendSixtyMegabytes()).rejects.toThrow("takes audio more slowly than it comes");
});

test("when the user speaks over the voice, the model is told how much was heard", async ({ w }) => {
  const { realtime, start } = await openVoice(w);
  await start();
  realtime.plays(toneFile(w, "long.pcm", 440, 60));
  realtime.send({ type: "input_audio_buffer.speech_started", item_id: "heard" });
  await realtime.gets("conversation.item.truncate");
  const [{ item_id, audio_end_ms }] = realtime.ofType("conversation.item.truncate");
  expect([item_id, audio_end_ms < 60_000]).toEqual(["said", true]);
});
