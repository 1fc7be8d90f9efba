import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { audioFormatOf } from "../../src/base/audio.ts";
import { fitRequest } from "../../src/context/compaction/kept-requests.ts";
import { Threads } from "../../src/frontends/library/threads.ts";
import { tokensOfMedia } from "../../src/model/media.ts";
import { openEditor } from "../acp/support.ts";
import { openServer } from "../app-server/support.ts";
import { js } from "../code-mode/support.ts";
import { summarising } from "../long/support.ts";
import { nodeServer } from "../mcp/servers.mjs";
import { mcpCall } from "../mcp/support.ts";
import { engineOf, openClient, resuming } from "../support/engine.ts";
import { PNG, test } from "../support/fixtures.ts";
import { chat, refuse, say } from "../support/scripted-model.mjs";

/** 8,000 samples a second, of 16 bits. */
const WAV_HEADER = "524946460000000057415645666d74201000000001000100401f0000803e0000020010006461746100000000";
const wav = (seconds) => Buffer.concat([Buffer.from(WAV_HEADER, "hex"), Buffer.alloc(seconds * 16_000)]);
const WAV = wav(0.01);
const OGG = Buffer.from("OggS and the rest");
const urlOf = (bytes, type = "wav") => `data:audio/${type};base64,${bytes.toString("base64")}`;
const clip = (bytes, type?) => ({ type: "input_audio", audio_url: urlOf(bytes, type) });
const INLINE = { type: "input_audio", input_audio: { data: WAV.toString("base64"), format: "wav" } };

const HEARING = { slug: "gpt-6.3-astra" };
const saying = (...input) => ({ type: "input", input });
const spoken = (bytes, type?) => saying({ type: "audio", url: urlOf(bytes, type) });
const clipsIn = ({ body }) =>
  (body.input ?? body.messages)
    .flatMap((item) => item.content ?? item.output ?? [])
    .filter(({ type }) => type === "input_audio");

function ownModel(w, fields = {}) {
  const models = [{ slug: "ears", context_window: 99_000, input_modalities: ["text", "audio"], ...fields }];
  return { slug: "ears", top: `model_catalog_json = "${w.write("~/m.json", JSON.stringify({ models }))}"` };
}

/** An MCP server whose one tool returns a clip. */
function radio(w) {
  const source = `require("node:readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "r", version: "1" } },
      "tools/list": { tools: [{ name: "play", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
      "tools/call": { content: [{ type: "audio", mimeType: "audio/x-wav", data: "${WAV.toString("base64")}" }] },
    }[method];
    const answer = result ? { result } : { error: { code: -32601, message: "no such method" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });`;
  return nodeServer("radio", [w.write("~/radio.cjs", source)]);
}

test.for([
  [WAV_HEADER, "wav"],
  ["494433040000", "mpeg"],
  ["fffb9064", "mpeg"],
  ["00000020667479704d344120", "mp4"],
  ["1a45dfa3", "webm"],
  ["4f676753", "ogg"],
  ["ffd8ffe0", undefined],
  ["fff15080", undefined],
  ["524946460000000057454250", undefined],
  ["", undefined],
])("a file that begins with %s is %s", ([hex, format]) => {
  expect(audioFormatOf(Buffer.from(hex, "hex"))).toBe(format);
});

test("a clip is stored once, outlasts a resume and a compaction, and leaves a note when it is lost", async ({
  w,
}) => {
  const { requests } = await w.model(summarising([]), HEARING);
  const first = await openClient(w);
  await first.run(spoken(WAV, "x-wav;rate=8000"));
  await first.run(saying({ type: "localAudio", path: w.write("a.wav", WAV) }));
  await first.run({ type: "compact" });
  await first.close();
  const { id, path } = first.thread.info;
  expect(readdirSync(w.path("~/.tiro/blobs"))).toEqual([expect.stringMatching(/\.wav$/)]);
  expect(w.read(path)).not.toContain(WAV.toString("base64"));

  const second = await openClient(w, {}, resuming(id));
  await second.run("go on");
  await second.close();
  expect(clipsIn(requests.at(-1))).toEqual([clip(WAV), clip(WAV)]);

  const blob = w.path(`~/.tiro/blobs/${readdirSync(w.path("~/.tiro/blobs"))[0]}`);
  rmSync(blob);
  execFileSync("mkfifo", [blob]);
  const third = await openClient(w, {}, resuming(id));
  await third.run("go on");
  expect(third.seen).toContainEqual({
    type: "warning",
    message: expect.stringContaining("not a regular file"),
  });
  expect(clipsIn(requests.at(-1))).toEqual([]);
  expect(requests.at(-1).text).toContain("Audio was here, but its file is gone");
});

test("a request that is too long keeps the newest clips that fit, by their length in time", () => {
  const [long, short] = [clip(wav(60)), clip(wav(10))];
  expect(tokensOfMedia(short)).toBe(321);
  const { content } = fitRequest({ type: "message", role: "user", content: [short, long, short] }, 1000);
  expect(content).toEqual([
    short,
    { type: "input_text", text: expect.stringContaining("audio no longer fits") },
    short,
  ]);
});

test("a model that takes no audio gets a note, also for what an earlier model heard", async ({ w }) => {
  const { requests } = await w.model([], HEARING);
  const client = await openClient(w);
  await client.run(spoken(WAV));
  await client.thread.request("configure", { settings: { model: "gpt-5.5" } });
  await client.run(spoken(WAV));
  expect(requests[1].text.match(/\[audio omitted.*?\]|input_audio/g)).toEqual([
    "[audio omitted: this model does not accept audio]",
    "[audio omitted: gpt-5.5 takes no audio]",
  ]);
  expect(client.decisions("audio")).toEqual(["omitted by code"]);
  expect(client.seen).toContainEqual({ type: "warning", message: expect.stringContaining("will not hear") });
});

test.for(["chat", "responses"])(
  "a plain %s server gets WAV in the SDK's form, and no Ogg",
  async (wire, { w }) => {
    const answer = wire === "chat" ? chat([{ content: "ok" }]) : say("ok");
    const { requests } = await w.model(() => answer, { ...ownModel(w), wire });
    const client = await openClient(w);
    await client.run(saying({ type: "audio", url: urlOf(WAV) }, { type: "audio", url: urlOf(OGG) }));
    expect(clipsIn(requests[0])).toEqual([INLINE]);
    expect(requests[0].text).toContain("takes only WAV and MP3");
  },
);

test("the Anthropic wire has no audio", async ({ w }) => {
  const { requests } = await w.model([refuse(400, { message: "no" })], { ...ownModel(w), wire: "anthropic" });
  await (await openClient(w)).run(spoken(WAV));
  expect(requests[0].text).toContain("[audio omitted: ears takes no audio]");
});

test("what is no audio, or too much, is refused before the turn", async ({ w }) => {
  const { requests } = await w.model([], HEARING);
  const client = await openClient(w);
  for (const [input, words] of [
    [{ type: "audio", url: "https://example.com/a.wav" }, "Tiro fetches no audio"],
    [{ type: "audio", url: urlOf(PNG) }, "not a WAV, MP3"],
    [{ type: "localAudio", path: w.path("none.wav") }, "no such file"],
    [{ type: "localAudio", path: w.write("long.wav", wav(1311)) }, "over 20 MiB"],
  ])
    expect((await client.run(saying(input))).message).toContain(words);
  expect(requests).toEqual([]);
});

test("a clip that is longer than the window is refused", async ({ w }) => {
  await w.model([], ownModel(w, { context_window: 8000 }));
  const { message } = await (await openClient(w)).run(spoken(wav(300)));
  expect(message).toMatch(/about 96\d\d tokens.*Attach less/);
});

test("a clip that the server refuses gives way to a note, and an image stays", async ({ w }) => {
  const refusal = refuse(400, { message: "Invalid input_audio: cannot decode" });
  const { requests } = await w.model(
    (request) => (clipsIn(request).length > 0 ? refusal : say("ok")),
    HEARING,
  );
  const client = await openClient(w);
  await client.run(
    saying({ type: "audio", url: urlOf(WAV) }, { type: "localImage", path: w.write("a.png", PNG) }),
  );
  expect(await client.run("more")).toEqual({ status: "completed" });
  expect(requests).toHaveLength(3);
  expect(requests[2].text).toMatch(/input_image.*audio omitted: the server refused it/);
  expect(client.decisions("audio")).toEqual(["refused by server"]);
});

test.for([
  ["in its result", { apply_patch_tool_type: "freeform" }, "function_call_output", clip(WAV)],
  ["after its result, on a plain server", {}, "message", INLINE],
])("an MCP tool's clip goes %s", async ([, fields, holder, part], { w }) => {
  const { requests } = await w.model([mcpCall("radio", "play")], {
    ...ownModel(w, fields),
    tables: radio(w),
  });
  await (await openClient(w)).run("go");
  expect(clipsIn(requests[1])).toEqual([part]);
  expect(requests[1].body.input.at(-1).type).toBe(holder);
});

test("a cell passes on a tool's clip and its own, but nothing else as one", async ({ w }) => {
  const cell = js(`content((await tools.mcp__radio__play()).content[0]);
    audio({ audio_url: "${urlOf(OGG)}" }); audio("${urlOf(PNG)}");`);
  const { requests } = await w.model([cell], { ...HEARING, tables: radio(w) });
  await (await openClient(w)).run("go");
  expect(clipsIn(requests[1])).toEqual([clip(WAV), clip(OGG, "ogg")]);
  expect(requests[1].output).toContain("[audio omitted: it is not a WAV");
});

test("the app server takes audio, and reads it back", async () => {
  const { w, model, client } = await openServer([], HEARING);
  const threadId = await client.startThread();
  const input = [
    { type: "audio", url: urlOf(WAV) },
    { type: "localAudio", path: w.write("a.ogg", OGG) },
  ];
  await client.turn(threadId, "", { input });
  expect(clipsIn(model.requests[0])).toEqual([clip(WAV), clip(OGG, "ogg")]);
  const { thread } = await client.call("thread/read", { threadId, includeTurns: true });
  expect(thread.turns[0].items[0].content).toEqual(input);
});

test("an editor, the library and a mention attach audio", async ({ w }) => {
  const { requests } = await w.model([], HEARING);
  const editor = await openEditor(w);
  const block = { type: "audio", mimeType: "audio/wav", data: WAV.toString("base64") };
  await editor.prompt((await editor.open()).sessionId, [block]);
  const threads = new Threads(engineOf(w));
  onTestFinished(() => threads.close());
  await (await threads.start({ cwd: w.cwd })).run([{ audio: w.write("a.wav", WAV) }]);
  expect(requests.map(clipsIn)).toEqual([[clip(WAV)], [clip(WAV)]]);

  const { thread } = await openClient(w);
  expect(await thread.request("attachFile", { name: "a.wav" })).toEqual([{ type: "audio", url: urlOf(WAV) }]);
  await thread.request("configure", { settings: { model: "gpt-5.5" } });
  expect(await thread.request("attachFile", { name: "a.wav" })).toEqual([]);
});
