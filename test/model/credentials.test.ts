import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { refuse, say, sendData } from "../support/scripted-model.mjs";
import { ask, attempt, KEY, raw, scripted } from "./support.ts";

const WIRES = { responses: "responses", chat: "chat/completions", anthropic: "messages" };
const served = (provider) => ({ slug: "local-model", contextWindow: 32_000, provider });

describe.each(Object.entries(WIRES))("on the %s wire", (wireApi, path) => {
  test.each([
    ["api-key", KEY],
    ["Authorization", `Bearer ${KEY}`],
  ])("the key can go in the header %s, and then in no other", async (keyHeader, value) => {
    const { headers } = (await attempt(refuse(500), served({ wireApi, keyHeader }))).request;
    const holders = Object.entries(headers).filter(([, text]) => text.includes(KEY));
    expect(holders).toEqual([[keyHeader.toLowerCase(), value]]);
  });

  test.each([
    [
      "a wrong key",
      refuse(401, { message: `Bad key ${KEY}` }),
      "HTTP 401: Bad key [redacted]. Check the provider's API key",
    ],
    [
      "Gemini's wrong key",
      refuse(400, { message: "API key not valid." }),
      "HTTP 400: API key not valid. Check the provider's API key",
    ],
    [
      "an unknown model",
      refuse(404, { message: "No such model" }),
      "HTTP 404: No such model. Check the model's name",
    ],
    [
      "a spent quota",
      refuse(429, { code: "insufficient_quota", message: "Spent" }),
      "HTTP 429: Spent. Check the account's quota",
    ],
    ["an HTML page", raw("<html><title>Bad gateway</title></html>", 502), "HTTP 502: Bad gateway."],
  ])("%s is reported with the URL, the status and the server's words", async (_name, step, expected) => {
    const { error, url } = await attempt(step, served({ wireApi }));
    expect(error.message).toContain(`${url}/${path} failed with ${expected}`);
    expect(error.message).not.toContain(KEY);
  });

  test("a stall is reported with the URL and the status", async () => {
    const stall = (_request, response) => sendData(response, { type: "ping" });
    const { error, url } = await attempt(stall, served({ wireApi, streamIdleTimeoutMs: 400 }));
    expect(error.message).toContain(`${url}/${path} stalled for 0.4 s after HTTP 200`);
  });
});

describe("a token command", () => {
  const COUNTING = 'echo >> runs; echo "token-number-$(($(wc -l < runs)))"';
  const tokensOf = (requests) => requests.map((request) => request.headers.authorization.at(-1)).join("");

  function command(script, fields = {}) {
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), "tiro-token-")));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const limits = { timeoutMs: 60_000, refreshIntervalMs: 300_000 };
    const auth = { type: "command", command: "/bin/sh", args: ["-c", script], cwd, ...limits, ...fields };
    return { ...served({ auth }), env: { PATH: "/usr/bin:/bin" }, cwd };
  }

  test("runs once for requests side by side, and again after the refresh interval", async () => {
    const { model, requests } = await scripted(() => say("ok"), command(COUNTING));
    await Promise.all([ask(model), ask(model)]);
    await ask(model);
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 300_001);
    onTestFinished(() => clock.mockRestore());
    await ask(model);
    expect(tokensOf(requests)).toBe("1112");
  });

  test("runs once more after a 401, and no token reaches the error", async () => {
    const refusal = refuse(401, { message: "Neither token-number-1 nor token-number-2" });
    const { model, requests } = await scripted(() => refusal, command(COUNTING));
    expect((await ask(model)).error.message).toContain("HTTP 401: Neither [redacted] nor [redacted].");
    expect(tokensOf(requests)).toBe("12");
  });

  test("gets its arguments as they are", async () => {
    const { request } = await attempt(say("ok"), command("", { command: "echo", args: ["$HOME;*"] }));
    expect(request.headers.authorization).toBe("Bearer $HOME;*");
  });

  test("is not looked up in the project, or in a relative folder", async () => {
    const options = command('echo "$PATH"');
    const project = join(options.cwd, "project");
    mkdirSync(join(project, "bin"), { recursive: true });
    const folder = vi.spyOn(process, "cwd").mockReturnValue(project);
    onTestFinished(() => folder.mockRestore());
    const { request } = await attempt(say("ok"), { ...options, env: { PATH: `${project}/bin:.::/usr/bin` } });
    expect(request.headers.authorization).toBe("Bearer /usr/bin");
  });

  test("is not looked up where sandboxed commands can write", async () => {
    const options = command('echo "$PATH"', { writableRoots: ["/usr/local"] });
    const { request } = await attempt(say("ok"), { ...options, env: { PATH: "/usr/local/bin:/usr/bin" } });
    expect(request.headers.authorization).toBe("Bearer /usr/bin");
  });

  test("is killed when the request is interrupted", async () => {
    const options = command("echo $$ > pid.new; mv pid.new pid; exec sleep 600");
    const { model } = await scripted([], options);
    const interrupt = new AbortController();
    const pending = ask(model, {}, interrupt.signal);
    await expect.poll(() => existsSync(join(options.cwd, "pid")), { timeout: 20_000 }).toBe(true);
    const pid = Number(readFileSync(join(options.cwd, "pid"), "utf8"));
    interrupt.abort();
    expect((await pending).error).toBe(interrupt.signal.reason);
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 20_000);
  });

  test.each([
    ["echo hunter2; echo Expired: hunter2 >&2; exit 3", {}, "ended with 3: Expired: [redacted]."],
    ["echo got hunter2-0123456789abcdef >&2", {}, "printed no token: got [redacted]."],
    ["echo Token:; echo hunter2", {}, "printed more than a token"],
    ["echo hunter2; exec sleep 600", { timeoutMs: 50 }, "did not finish in 0.05 s"],
    ["hunter2", { command: "no-such-program" }, "no-such-program was not found"],
  ])("that fails as `%s` %j sends nothing", async (script, fields, expected) => {
    const { error, outcome, request } = await attempt(say("ok"), command(script, fields));
    expect([outcome, request]).toEqual(["rejected", undefined]);
    expect(error.message).toContain(expected);
    expect(error.message).not.toContain("hunter2");
  });
});
