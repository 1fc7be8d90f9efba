import { constants, gzipSync } from "node:zlib";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { chat, say } from "../support/scripted-model.mjs";
import { ask, attempt, CHAT, raw } from "./support.ts";
import { itemDone, overWebSocket } from "./websocket-server.ts";

describe("routing", () => {
  const errand = { kind: "agent", parentThreadId: "parent", rootThreadId: "root" };
  const ofAgent = {
    "x-openai-subagent": "collab_spawn",
    "x-codex-parent-thread-id": "parent",
    "session-id": "root",
    "thread-id": "thread-1",
  };

  test("a sub-agent names itself, and shares its root's cache", async () => {
    const { request } = await attempt(say("ok"), {}, { errand });
    expect(request).toMatchObject({ headers: ofAgent, body: { prompt_cache_key: "root" } });
    const { model, upgrades } = await overWebSocket();
    await ask(model, { errand });
    expect(upgrades[0].headers).toMatchObject(ofAgent);
  });

  test("a review is named as one, and the user's own thread as nothing", async ({ w }) => {
    const verdict = { findings: [], overall_correctness: "patch is correct", overall_explanation: "Fine." };
    const { requests } = await w.model([say("hi"), say(JSON.stringify(verdict))]);
    await w.run(["exec", "hi"]);
    await w.run(["review", "look"]);
    expect(requests.slice(0, 2).map(({ headers }) => headers["x-openai-subagent"])).toEqual([
      undefined,
      "review",
    ]);
  });

  test("only OpenAI is asked for its own options", async () => {
    const names = async (provider) => Object.keys((await attempt(say("ok"), { provider })).request.headers);
    expect(await names({ kind: "openai" })).toContain("x-codex-beta-features");
    expect((await names({})).filter((name) => name.startsWith("x-"))).toEqual([]);
  });

  test("a model whose search finds images is told to use that", async () => {
    const tools = [{ kind: "webSearch", name: "web_search", description: "", access: "live" }];
    const { request } = await attempt(say("ok"), {}, { tools });
    expect(request.body.tools).toMatchObject([{ search_content_types: ["text", "image"] }]);
  });
});

describe("a compressed answer", () => {
  const GZIP = { "content-encoding": "gzip" };
  const eventsOf = (...frames) => frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("");
  const ITEM = itemDone(say("grüß dich"));

  test("is asked for on Responses alone, and is read", async () => {
    const body = gzipSync(eventsOf(ITEM, { type: "response.completed", response: {} }));
    const { request, outcome, entries } = await attempt(raw(body, 200, GZIP));
    expect([request.headers["accept-encoding"], outcome]).toEqual(["gzip", "completed"]);
    expect(entries[0].content[0].text).toBe("grüß dich");
    expect(
      (await attempt(chat([{ content: "ok" }]), CHAT)).request.headers["accept-encoding"],
    ).toBeUndefined();
  });

  test("that breaks off gives what had come, and counts as broken", async () => {
    const start = gzipSync(eventsOf(ITEM), { finishFlush: constants.Z_SYNC_FLUSH });
    const { outcome, entries } = await attempt((_request, response) => {
      response.writeHead(200, GZIP).write(start, () => response.socket.end());
    });
    expect([outcome, entries.length]).toEqual(["disconnected", 1]);
  });

  test.each([
    ["is an error", raw(gzipSync('{"error":{"message":"in words"}}'), 400, GZIP), "in words"],
    ["is no gzip", raw("plain", 200, GZIP), "before the response was complete"],
    ["unpacks to too much", raw(gzipSync(`data: ${"x".repeat(17 * 2 ** 20)}`), 200, GZIP), "more than 16 MB"],
  ])("that %s says so", async (_what, step, words) => {
    expect((await attempt(step)).error.message).toContain(words);
  });
});
