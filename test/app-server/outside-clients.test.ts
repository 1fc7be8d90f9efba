// Clients that were written for Codex, unmodified. Their bundled Codex is replaced by an empty package.
import { fileURLToPath } from "node:url";
import { generateObject, generateText, streamText } from "ai";
import { createCodexAppServer } from "ai-sdk-provider-codex-cli";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { patch, say, shell } from "../support/scripted-model.mjs";
import { TIRO, until } from "../support/world.mjs";
import { spawnClient, text } from "./client.mjs";
import { ESCALATED, newWorld } from "./support.ts";

const BRIDGE = fileURLToPath(
  new URL("../../node_modules/@agentclientprotocol/codex-acp/dist/index.js", import.meta.url),
);

/** It answers by content, since the bridge asks for titles in a thread of its own. */
async function modelByContent(w) {
  const hung = { count: 0, closed: 0 };
  const { requests } = await w.model((request, response) => {
    if (request.body.text?.format) return say('{"title":"A title"}');
    const last = request.body.input.at(-1);
    if (last.type.endsWith("_output")) return say("Done");
    const prompt = JSON.stringify(last);
    if (prompt.includes("RUN")) return shell("touch ran", ESCALATED);
    if (prompt.includes("EDIT")) return patch("*** Add File: edited", "+x");
    if (!prompt.includes("HANG")) return say("Hello there");
    hung.count++;
    return void response.on("close", () => hung.closed++);
  });
  return { requests, hung };
}

async function startBridge(w) {
  const env = { CODEX_PATH: TIRO, INITIAL_AGENT_MODE: "read-only" };
  const editor = spawnClient(w, process.execPath, [BRIDGE], { env, extra: { jsonrpc: "2.0" } });
  await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const said = (kind) =>
    editor
      .heard("session/update")
      .flatMap(({ update }) => (update.sessionUpdate === kind ? [update.content.text] : []));
  const close = async () => {
    editor.child.stdin.end();
    await editor.exited;
  };
  onTestFinished(close);
  return Object.assign(editor, { said, close });
}

test("codex-acp: prompt, both approvals, cancel, compact, list, load and fork", async () => {
  const w = newWorld();
  const { requests, hung } = await modelByContent(w);
  const place = { cwd: w.cwd, mcpServers: [] };
  let editor = await startBridge(w);
  const { sessionId } = await editor.call("session/new", place);
  const prompt = async (words, id = sessionId) =>
    (await editor.call("session/prompt", { sessionId: id, prompt: text(words) })).stopReason;

  expect(await prompt("first words")).toBe("end_turn");
  expect(editor.said("agent_message_chunk")).toContain("Hello there");

  for (const [words, file] of [
    ["RUN", "ran"],
    ["EDIT", "edited"],
  ]) {
    const ended = prompt(words);
    const { id, params } = await editor.next("session/request_permission");
    expect(w.exists(file)).toBe(false);
    const { optionId } = params.options.find(({ kind }) => kind === "allow_once");
    editor.send({ id, result: { outcome: { outcome: "selected", optionId } } });
    expect([await ended, w.exists(file)]).toEqual(["end_turn", true]);
  }

  const cancelled = prompt("HANG");
  await until(() => hung.count === 1);
  editor.send({ method: "session/cancel", params: { sessionId } });
  expect(await cancelled).toBe("cancelled");
  await until(() => hung.closed === 1);
  await editor.close();

  editor = await startBridge(w);
  const { sessions } = await editor.call("session/list", { cwd: w.cwd });
  expect(sessions.map((session) => session.sessionId)).toEqual([sessionId]);
  await editor.call("session/load", { sessionId, ...place });
  expect(editor.said("user_message_chunk")).toEqual(["first words", "RUN", "EDIT", "HANG"]);

  const fork = await editor.call("session/fork", { sessionId, ...place });
  expect(fork.sessionId).not.toBe(sessionId);
  expect(await prompt("in the fork", fork.sessionId)).toBe("end_turn");
  expect(requests.some((request) => /first words[\s\S]*in the fork/.test(request.said("user")))).toBe(true);

  expect(await prompt("/compact")).toBe("end_turn");
  expect(w.read(w.rollouts().find((path) => path.includes(sessionId)))).toContain('"type":"compacted"');
});

test("ai-sdk-provider-codex-cli: text, stream, object, resume and abort", async () => {
  const w = newWorld();
  const { requests, hung } = await modelByContent(w);
  const warnings = [];
  const logger = {
    debug() {},
    info() {},
    warn: (words) => warnings.push(words),
    error: (words) => warnings.push(words),
  };
  // The provider passes on this process's variables, which must not point Tiro at a real home.
  const env = { ...w.env, CODEX_HOME: w.path("~/.codex"), TIRO_HOME: w.path("~/.tiro") };
  const start = () => {
    const provider = createCodexAppServer({ defaultSettings: { codexPath: TIRO, cwd: w.cwd, env, logger } });
    onTestFinished(() => provider.close());
    return provider;
  };
  const provider = start();
  const model = provider("gpt-5.5");

  const providerOptions = { "codex-app-server": { threadMode: "persistent" } };
  const first = await generateText({ model: provider("gpt-5.5"), prompt: "first words", providerOptions });
  expect([first.text, first.usage.inputTokens]).toEqual(["Hello there", 100]);

  let streamed = "";
  for await (const part of streamText({ model, prompt: "stream" }).textStream) streamed += part;
  expect(streamed).toBe("Hello there");

  const { object } = await generateObject({
    model,
    schema: z.object({ title: z.string() }),
    prompt: "name it",
  });
  expect(object).toEqual({ title: "A title" });

  const abort = new AbortController();
  const aborted = generateText({ model, prompt: "HANG", abortSignal: abort.signal });
  await until(() => hung.count === 1);
  abort.abort();
  await expect(aborted).rejects.toThrow(/abort/i);
  await until(() => hung.closed === 1);
  await provider.close();

  const { threadId } = first.providerMetadata["codex-app-server"];
  await generateText({
    model: start()("gpt-5.5"),
    prompt: "again",
    providerOptions: { "codex-app-server": { threadId } },
  });
  expect(requests.at(-1).said("user")).toMatch(/first words[\s\S]*again/);
  expect(warnings).toEqual([]);
});
