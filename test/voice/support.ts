// A simulated Realtime server on loopback, and a thread that talks to it.
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { openClient } from "../support/engine.ts";
import { until } from "../support/world.mjs";

/** `onSetup` answers `session.update`. With `status`, the server refuses the upgrade. */
export async function startRealtime(w, { onSetup, status, ...options } = {}) {
  const verifyClient = (_info, done) => done(status === undefined, status);
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, verifyClient, ...options });
  await once(server, "listening");
  w.defer(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  const realtime = {
    url: `ws://127.0.0.1:${server.address().port}/v1`,
    received: [],
    socket: undefined,
    request: undefined,
    connections: () => server.clients.size,
    send: (event) => realtime.socket.send(JSON.stringify(event)),
    ofType: (type) => realtime.received.filter((event) => event.type === type),
    items: () => realtime.ofType("conversation.item.create").map(({ item }) => item),
    instructions: () => realtime.ofType("session.update").at(-1).session.instructions,
    audio: () =>
      Buffer.concat(
        realtime.ofType("input_audio_buffer.append").map(({ audio }) => Buffer.from(audio, "base64")),
      ),
    gets: (type, count = 1) => until(() => realtime.ofType(type).length >= count),
    hears: (transcript) =>
      realtime.send({ type: "conversation.item.input_audio_transcription.completed", transcript }),
    plays: (audio) =>
      realtime.send({
        type: "response.output_audio.delta",
        item_id: "said",
        delta: audio.toString("base64"),
      }),
    calls(id, text, fields = {}) {
      const item = {
        type: "function_call",
        name: "background_agent",
        call_id: id,
        arguments: text,
        ...fields,
      };
      realtime.send({ type: "conversation.item.done", item });
    },
    delegates: (id, prompt) => realtime.calls(id, JSON.stringify({ prompt })),
  };
  server.on("connection", (socket, request) => {
    Object.assign(realtime, { socket, request });
    socket.on("message", (data) => {
      const event = JSON.parse(data);
      realtime.received.push(event);
      if (event.type !== "session.update") return;
      if (onSetup) onSetup(realtime);
      else realtime.send({ type: "session.updated", session: event.session });
    });
  });
  return realtime;
}

export function voiceConfig({ url }, tables = "") {
  return {
    top: `experimental_realtime_ws_base_url = "${url}"`,
    tables: `[features]\nrealtime_conversation = true\n${tables}`,
  };
}

/** A thread with voice turned on, and not yet started. */
export async function openVoice(w, script = [], server = {}) {
  const realtime = await startRealtime(w, server);
  const { requests } = await w.model(script, voiceConfig(realtime));
  const client = await openClient(w);
  const start = (options = {}) => client.thread.request("startVoice", options);
  async function update(type) {
    for (;;) {
      const event = await client.next("voice");
      if (event.update.type === type) return event.update;
    }
  }
  return { realtime, requests, client, start, update };
}

/** Writes a file of 24 kHz PCM, and returns its bytes. */
export function toneFile(w, name, hertz, seconds) {
  const samples = Int16Array.from({ length: seconds * 24_000 }, (_, index) =>
    Math.round(9000 * Math.sin((2 * Math.PI * hertz * index) / 24_000)),
  );
  return w.read(w.write(name, Buffer.from(samples.buffer)), null);
}

export const textsOf = (items) => items.flatMap(({ content }) => content?.map(({ text }) => text) ?? []);
