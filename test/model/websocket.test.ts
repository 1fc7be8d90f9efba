import { execFileSync } from "node:child_process";
import { createServer } from "node:https";
import { connect } from "node:net";
import tls from "node:tls";
import { describe, expect, onTestFinished, vi } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { ask, KEY, listen, open, requestWith } from "./support.ts";
import { itemDone, overWebSocket, send, startServer, WEBSOCKET } from "./websocket-server.ts";

const THOUGHT = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "blob" };
const noticesOf = ({ events }) => events.filter((event) => event.type === "notice");
const refusal = (status, error, headers) => (socket) =>
  send(socket, { type: "error", status, error, headers });
const hangUp = (socket) => socket.terminate();

function breakAfter(item) {
  return (socket) => {
    send(socket, itemDone(item));
    socket.close();
  };
}

/** Keeps a history as the engine does: each step adds the reply, and a result for each call. */
function threadOn(model) {
  const history = [textMessage("user", "hi")];
  async function step(fields = {}, signal = undefined) {
    const result = await ask(model, { history: [...history], ...fields }, signal);
    const calls = result.entries.filter((entry) => entry.call_id);
    history.push(...result.entries, ...calls.map((call) => outputFor(call, "ok")));
    return result;
  }
  return { history, step };
}

function expectWhole(frame) {
  expect(frame.previous_response_id).toBeUndefined();
  expect(frame.input[0].role).toBe("developer");
}

describe("requests", () => {
  test("share one connection, and each sends only what is new", async () => {
    const command = shell("ls");
    const { model, frames, upgrades, posts } = await overWebSocket([[THOUGHT, command]]);
    const { history, step } = threadOn(model);
    expect(await step()).toMatchObject({ outcome: "completed", usage: { inputTokens: 100 } });
    await step();
    history.push(textMessage("user", "世界"));
    await step();

    expect([upgrades.length, posts.length, upgrades[0].url]).toEqual([1, 0, "/v1/responses"]);
    expect(upgrades[0].headers).toMatchObject({
      authorization: `Bearer ${KEY}`,
      "openai-beta": "responses_websockets=2026-02-06",
      "thread-id": "thread-1",
    });
    expect(frames[0]).toMatchObject({ type: "response.create", model: "gpt-5.5", store: false });
    expectWhole(frames[0]);
    expect(frames.slice(1)).toEqual([
      { ...frames[0], previous_response_id: "resp_1", input: [outputFor(command, "ok")] },
      { ...frames[0], previous_response_id: "resp_2", input: [textMessage("user", "世界")] },
    ]);
  });

  test.each([
    ["an earlier entry changed", (history) => ({ history: history.with(0, textMessage("user", "summary")) })],
    ["the reply was not kept", (history) => ({ history: history.slice(0, 1) })],
    ["the instructions changed", () => ({ instructions: "Be thorough." })],
    ["the tools changed", () => ({ tools: [] })],
    ["it is another thread", () => ({ threadId: "thread-2" })],
  ])("send the whole input when %s", async (_case, change) => {
    const { model, frames } = await overWebSocket([shell("ls")]);
    const { history, step } = threadOn(model);
    await step();
    await step(change(history));
    expectWhole(frames[1]);
  });

  test("carry Lite's header, and a turn's state until the turn ends", async () => {
    const withState = (token) => (socket) =>
      send(
        socket,
        { type: "response.metadata", headers: { "X-Codex-Turn-State": token } },
        itemDone(shell("ls")),
        {
          type: "response.completed",
          response: { id: token },
        },
      );
    const { model, frames } = await overWebSocket([withState("a"), withState("b")], {
      slug: "gpt-6.3-astra",
    });
    const { history, step } = threadOn(model);
    for (let count = 0; count < 3; count++) await step();
    history.push(textMessage("user", "next"));
    await step();
    const metadata = frames.map((frame) => frame.client_metadata);
    expect(metadata[0]).toEqual({ ws_request_header_x_openai_internal_codex_responses_lite: "true" });
    expect(metadata.map((fields) => fields["x-codex-turn-state"])).toEqual([undefined, "a", "a", undefined]);
  });

  test("side by side get a connection each, and only one is kept", async () => {
    const { model, sockets, upgrades } = await overWebSocket([say("one"), say("two")]);
    const results = await Promise.all([ask(model), ask(model)]);
    expect(results.map(({ entries }) => entries[0].content[0].text).sort()).toEqual(["one", "two"]);
    expect(upgrades).toHaveLength(2);
    await until(() => sockets.clients.size === 1);
  });

  test("learn of another model from the answer to the upgrade, and estimate absent usage", async () => {
    const { model, sockets } = await overWebSocket([
      (socket) => send(socket, { type: "response.completed" }),
    ]);
    sockets.on("headers", (headers) => headers.push("OpenAI-Model: gpt-5.2"));
    const result = await ask(model);
    expect(noticesOf(result)).toMatchObject([{ ruling: { outcome: "rerouted", subject: "gpt-5.2" } }]);
    expect(result.usage.inputTokens).toBeGreaterThan(0);
  });
});

describe("a new connection gets the whole input", () => {
  test.each([
    ["hangs up", hangUp, 0],
    ["has lost the last response", refusal(400, { code: "previous_response_not_found" }), 1],
    ["finds the connection too old", refusal(400, { code: "websocket_connection_limit_reached" }), 1],
  ])("at once, when the server %s", async (_case, failure, notices) => {
    const { model, frames, posts } = await overWebSocket([shell("ls"), failure]);
    const { step } = threadOn(model);
    await step();
    const result = await step();
    expect([result.outcome, noticesOf(result).length, posts.length]).toEqual(["completed", notices, 0]);
    expectWhole(frames[2]);
  });

  test("after an interrupt, which hangs up and passes on nothing more", async () => {
    const twoCalls = (socket) => send(socket, itemDone(shell("one")), itemDone(shell("two")));
    const { model, frames, sockets } = await overWebSocket([twoCalls]);
    const interrupt = new AbortController();
    const events = model.stream(requestWith(), interrupt.signal)[Symbol.asyncIterator]();
    await events.next();
    interrupt.abort(new Error("stop"));
    await expect(events.next()).rejects.toThrow("stop");
    await until(() => sockets.clients.size === 0);
    expect((await ask(model)).outcome).toBe("completed");
    expectWhole(frames[1]);
  });

  test("after a break, which is never repeated silently once a call has come", async () => {
    const command = shell("make");
    const { model, frames } = await overWebSocket([shell("ls"), breakAfter(command)]);
    const { step } = threadOn(model);
    await step();
    expect(await step()).toMatchObject({ outcome: "disconnected", entries: [command] });
    expect(frames).toHaveLength(2);
    await step();
    expectWhole(frames[2]);
    expect(frames[2].input.slice(-2)).toEqual([command, outputFor(command, "ok")]);
  });

  test("less the reasoning that the server could not decrypt", async () => {
    const { model, frames } = await overWebSocket([refusal(400, { code: "invalid_encrypted_content" })]);
    const result = await ask(model, { history: [THOUGHT, say("Hi"), textMessage("user", "more")] });
    expect([result.outcome, noticesOf(result).length]).toEqual(["completed", 1]);
    expect(frames.map((frame) => JSON.stringify(frame).includes("blob"))).toEqual([true, false]);
  });
});

describe("failures", () => {
  test.each([
    [429, { message: "slow" }, { kind: "throttled", retryAfterMs: 7000 }],
    [429, { code: "insufficient_quota" }, { kind: "rejected", isQuotaSpent: true }],
    [400, { code: "context_length_exceeded" }, { kind: "overflow" }],
    [401, { message: `wrong key ${KEY}` }, { kind: "rejected" }],
    [503, { message: "busy" }, { kind: "unavailable", retryAfterMs: 7000 }],
    [undefined, { code: "invalid_prompt" }, { kind: "rejected" }],
  ])("an error frame with status %s and %j is classed as over HTTP", async (status, body, failure) => {
    const { model, origin } = await overWebSocket([refusal(status, body, { "Retry-After": 7 })]);
    const { error } = await ask(model);
    expect(error.failure).toEqual(failure);
    expect(error.message).toContain(`${origin}/v1/responses`);
    expect(error.message).not.toContain(KEY);
  });

  test("a silent server is given up after the idle timeout", async () => {
    const { model, sockets } = await overWebSocket([() => {}], { provider: { streamIdleTimeoutMs: 50 } });
    const { outcome, error } = await ask(model);
    expect(outcome).toBe("disconnected");
    expect(error.message).toContain("stalled");
    await until(() => sockets.clients.size === 0);
  });

  test("an interrupt ends the wait for an upgrade, and is no reason to fall back", async () => {
    const { model, server } = await overWebSocket();
    const [upgrade] = server.listeners("upgrade");
    const interrupt = new AbortController();
    server.removeAllListeners("upgrade").once("upgrade", () => interrupt.abort("stop"));
    expect((await ask(model, {}, interrupt.signal)).error).toBe("stop");
    server.on("upgrade", upgrade);
    expect((await ask(model)).entries[0].content[0].text).toBe("done");
  });

  test("close leaves no socket, not even that of a response in progress", async () => {
    const { model, sockets, frames } = await overWebSocket([say("one"), () => {}]);
    await ask(model);
    model.close();
    await until(() => sockets.clients.size === 0);

    const pending = ask(model);
    await until(() => frames.length === 2);
    model.close();
    send([...sockets.clients][0], { type: "response.completed" });
    expect((await pending).outcome).toBe("completed");
    await until(() => sockets.clients.size === 0);
  });
});

describe("HTTP takes over for the rest of the thread", () => {
  async function expectQuietFallback(model, posts) {
    const results = [await ask(model), await ask(model)];
    expect(results.map(({ outcome }) => outcome)).toEqual(["completed", "completed"]);
    expect(results.flatMap(noticesOf)).toEqual([
      { type: "notice", ruling: expect.objectContaining({ outcome: "downgraded", subject: "websocket" }) },
    ]);
    expect(posts).toHaveLength(2);
  }
  const answer = (status) => (socket) => socket.write(`HTTP/1.1 ${status} X\r\ncontent-length: 0\r\n\r\n`);

  test.each([
    ...[426, 404, 400, 401, 200, 302, 101].map((status) => [`HTTP ${status}`, answer(status), 60_000]),
    ["a closed socket", (socket) => socket.destroy(), 60_000],
    ["silence", () => {}, 50],
  ])("when the upgrade meets %s", async (_case, respond, connectTimeoutMs) => {
    const { model, server, posts } = await overWebSocket([], {
      provider: { websocket: { connectTimeoutMs } },
    });
    server
      .removeAllListeners("upgrade")
      .on("upgrade", (_request, socket) => respond(socket.on("error", () => {})));
    await expectQuietFallback(model, posts);
  });

  test("when a new connection closes before any answer", async () => {
    const { model, posts, upgrades } = await overWebSocket([hangUp]);
    await expectQuietFallback(model, posts);
    expect(upgrades).toHaveLength(1);
  });

  test("when a command's token is refused on an open connection", async () => {
    const command = { command: "/bin/echo", args: [KEY], cwd: "/", timeoutMs: 60_000, refreshIntervalMs: 0 };
    const provider = { auth: { type: "command", ...command } };
    const { model, posts, upgrades } = await overWebSocket([say("ok"), refusal(401, "expired")], {
      provider,
    });
    await ask(model);
    await expectQuietFallback(model, posts);
    expect(upgrades[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });

  test("after two broken responses in a row", async () => {
    const broken = breakAfter(say("Now"));
    const { model, posts } = await overWebSocket([broken, say("ok"), broken, broken]);
    for (const outcome of ["disconnected", "completed", "disconnected", "disconnected"]) {
      expect((await ask(model)).outcome).toBe(outcome);
    }
    await expectQuietFallback(model, posts);
  });

  test("when a proxy refuses the tunnel", async () => {
    const { server, origin, posts } = await startServer();
    server.on("connect", (_request, socket) => socket.end("HTTP/1.1 403 No\r\n\r\n"));
    const { model } = await open("http://model.test/v1", {
      provider: WEBSOCKET,
      env: { http_proxy: origin },
    });
    await expectQuietFallback(model, posts);
  });
});

test("a proxy tunnels the WebSocket, and the server's certificate is checked", async ({ w }) => {
  const files = ["-keyout", w.path("key.pem"), "-out", w.path("cert.pem")];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  execFileSync("openssl", ["req", "-x509", ...key, "-subj", "/CN=model.test", ...files], { stdio: "pipe" });
  const cert = w.read("cert.pem");
  const { port, upgrades } = await startServer([], createServer({ key: w.read("key.pem"), cert }));
  const proxy = await listen(() => {});
  const tunnels = [];
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    socket.on("error", () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  const options = { provider: WEBSOCKET, env: { HTTPS_PROXY: proxy.origin } };
  const askOnce = async () => ask((await open("https://model.test/v1", options)).model);

  expect((await askOnce()).error.message).toContain("certificate");
  expect(upgrades).toEqual([]);

  const { createSecureContext } = tls;
  const spy = vi.spyOn(tls, "createSecureContext");
  spy.mockImplementation((context) => createSecureContext({ ...context, ca: cert }));
  onTestFinished(() => spy.mockRestore());
  expect((await askOnce()).outcome).toBe("completed");
  expect(upgrades[0].headers.host).toBe("model.test");
  expect(tunnels.at(-1).url).toBe("model.test:443");
  expect(tunnels.at(-1).headers.authorization).toBeUndefined();
});

test.for([
  [{ primary: { used_percent: 10 }, secondary: { used_percent: 80.5 } }, 19.5],
  [{ primary: { used_percent: 120 }, secondary: null }, 0],
  [{ primary: { used_percent: "much" } }, undefined],
  [{}, undefined],
])("the rate limits %j leave %s percent", async ([rate_limits, percent]) => {
  const completed = { type: "response.completed", response: { id: "resp_1" } };
  const { model } = await overWebSocket([
    (socket) => send(socket, { type: "codex.rate_limits", rate_limits }, itemDone(say("ok")), completed),
  ]);
  expect((await ask(model)).events.at(-1)).toEqual({
    type: "completed",
    endTurn: true,
    headroomPercent: percent,
  });
});
