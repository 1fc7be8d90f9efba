import { describe, expect, test } from "vitest";
import { refuse, say } from "../support/scripted-model.mjs";
import { ask, attempt, CHAT, frames, KEY, open, raw, scripted } from "./support.ts";

const failed = (error) => frames({ type: "response.failed", response: { error } });

describe("kinds", () => {
  test.each([
    [400, {}, "rejected"],
    [401, {}, "rejected"],
    [402, {}, "rejected"],
    [403, {}, "rejected"],
    [404, {}, "rejected"],
    [408, {}, "unavailable"],
    [429, {}, "throttled"],
    [429, { code: "insufficient_quota" }, "rejected"],
    [429, { type: "usage_limit_reached" }, "rejected"],
    [429, { message: "Please reduce the length of the messages" }, "throttled"],
    [400, { code: "context_length_exceeded" }, "overflow"],
    [500, {}, "unavailable"],
    [503, { code: "server_is_overloaded" }, "unavailable"],
  ])("HTTP %i with %j is %s", async (status, error, kind) => {
    expect((await attempt(refuse(status, { message: "no", ...error }))).outcome).toBe(kind);
  });

  test.each([
    [{ code: "context_length_exceeded" }, "overflow"],
    [{ code: "insufficient_quota" }, "rejected"],
    [{ code: "invalid_prompt" }, "rejected"],
    [{ code: "rate_limit_exceeded" }, "throttled"],
    [{ code: "server_is_overloaded" }, "unavailable"],
    [{ code: 429 }, "throttled"],
    [{ code: 502 }, "unavailable"],
    [{ code: "something_new" }, "disconnected"],
  ])("%j inside HTTP 200 is %s, in every shape", async (fields, kind) => {
    const error = { message: "Its own words", ...fields };
    const results = [
      await attempt(failed(error)),
      await attempt(frames({ type: "error", ...error })),
      await attempt(frames({ error })),
      await attempt(frames({ error }), CHAT),
      await attempt(frames({ choices: [{ error, finish_reason: "error" }] }), CHAT),
      await attempt(raw(JSON.stringify({ error })), CHAT),
      await attempt(raw(`error: ${JSON.stringify(error)}\n\n`), CHAT),
      await attempt(raw(`event: error\ndata: ${JSON.stringify(error)}\n\n`), CHAT),
    ];
    for (const result of results) {
      expect(result.outcome).toBe(kind);
      expect(result.error.message).toContain(": Its own words.");
    }
  });

  test.each([
    "prompt is too long: 210000 tokens > 200000 maximum",
    "Input is too long for requested model.",
    "Your input exceeds the context window of this model.",
    "The input token count (1196265) exceeds the maximum number of tokens allowed",
    "This model's maximum prompt length is 131072",
    "Please reduce the length of the messages or completion.",
    "This endpoint's maximum context length is 8192 tokens.",
    "request (16726 tokens) exceeds the available context size (16384 tokens)",
    "The number of tokens to keep is greater than the context length",
    "Prompt contains 40000 tokens, too large for model with 32768 limit",
    "Your request exceeded model token limit: 262144",
    "invalid params, context window exceeds limit",
  ])("overflow: %s", async (message) => {
    expect((await attempt(refuse(400, { message }))).outcome).toBe("overflow");
    expect((await attempt(frames({ error: message }), CHAT)).outcome).toBe("overflow");
  });
});

describe("how long to wait", () => {
  test.each([
    [{ "retry-after": "7" }, "", 7000],
    [{ "retry-after": "7", "retry-after-ms": "250" }, "", 250],
    [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, "", 0],
    [{ "retry-after": "Fri, 01 Jan 2900 00:00:00 GMT" }, "", 2 ** 31 - 1],
    [{ "retry-after": "-1" }, "", undefined],
    [{}, "Please try again in 4s. Visit the docs 2 more times.", 4000],
    [{}, "try again in 50ms", 50],
    [{}, "Try again in 1m3.5s.", 63_500],
    [{}, "Please retry after 20 seconds.", 20_000],
    [{}, "try again in 3 months", undefined],
  ])("%j %s", async (headers, message, retryAfterMs) => {
    const { error } = await attempt(refuse(429, { message }, headers));
    expect(error.failure).toEqual({ kind: "throttled", retryAfterMs });
  });

  test("a wait is read from a stream error and from a 503", async () => {
    const inStream = await attempt(failed({ code: "rate_limit_exceeded", message: "Try again in 4s." }));
    const overloaded = await attempt(refuse(503, {}, { "retry-after": "2" }));
    expect(inStream.error.failure).toEqual({ kind: "throttled", retryAfterMs: 4000 });
    expect(overloaded.error.failure).toEqual({ kind: "unavailable", retryAfterMs: 2000 });
  });
});

describe("messages", () => {
  test("name the URL, the status, the server's words and the next step", async () => {
    const { error, url } = await attempt(refuse(401, { message: `Incorrect API key:\n${KEY}\u001b[2J` }));
    expect(error.message).toBe(
      `The request to ${url}/responses failed with HTTP 401: Incorrect API key: [redacted] [2J. ` +
        "Check the provider's API key, and that it may use this model.",
    );
  });

  test.each(["x-request-id", "request-id"])("end with the %s", async (header) => {
    const { error } = await attempt(refuse(500, {}, { [header]: `req_1 ${KEY}` }));
    expect(error.message).toMatch(/ \(Request ID: req_1 \[redacted\]\)$/);
  });

  test.each([
    [1_800_000_000, "Wait until 2027-01-15 08:00 UTC, or check"],
    [1e30, ". Check the account's quota"],
  ])("say when a quota that resets at %d is renewed", async (resets_at, expected) => {
    const { error } = await attempt(refuse(429, { type: "usage_limit_reached", message: "no", resets_at }));
    expect(error.message).toContain(expected);
  });

  test("hold no secret from the URL or the headers, even when the server echoes it", async () => {
    const echo = (request) => refuse(400, { message: `${request.url} ${JSON.stringify(request.headers)}` });
    const { url } = await scripted(echo);
    const provider = {
      auth: { type: "none" },
      headers: { "api-key": "header-hunter2" },
      queryParams: { key: "query/hunter2" },
    };
    const { model } = await open(`${url.replace("//", "//me:url-hunter2@")}?sig=base-hunter2`, { provider });
    const { message } = (await ask(model)).error;
    expect(message).toContain(`The request to ${url}/responses failed`);
    expect(message).toContain("Basic [redacted]");
    expect(message).not.toContain("hunter2");
  });

  test("a short key is hidden without shredding other words", async () => {
    const provider = { auth: { type: "bearer", token: "x" } };
    const { error } = await attempt(refuse(401, { message: "The key x has expired" }), { provider });
    expect(error.message).toContain("The key [redacted] has expired");
  });

  test.each([
    [502, "<html><title>Bad gateway</title><body>\n<h1>502</h1></body></html>", "HTTP 502: Bad gateway. Try"],
    [503, "<style>p { color: red }</style>\n<p>Back\nsoon</p>", "HTTP 503: Back soon. Try"],
    [200, "<!doctype html><title>Sign in</title>", "web page with HTTP 200: Sign in. Check"],
    [404, '{"detail":"Not Found"}', "HTTP 404: Not Found. Check"],
    [400, '[{"error":{"message":"In a list"}}]', "HTTP 400: In a list. Check"],
    [500, "", "HTTP 500. Try"],
  ])("HTTP %i with the body %j", async (status, body, expected) => {
    expect((await attempt(raw(body, status))).error.message).toContain(expected);
  });

  test("an endless error body is cut short", async () => {
    const { error } = await attempt((_request, response) => {
      response.writeHead(500).write("x".repeat(200_000));
    });
    expect(error.message).toMatch(/HTTP 500: x{600}… Try/);
  });

  test("a redirect is reported and not followed", async () => {
    const { model, requests } = await scripted([raw("", 307, { location: "/v2/responses?token=secret" })]);
    const { outcome, error } = await ask(model);
    expect([outcome, requests.length]).toEqual(["rejected", 1]);
    expect(error.message).toContain("HTTP 307: a redirect to /v2/responses. ");
  });

  test.each([
    [{ auth: { type: "missing", message: "Set MOCK_KEY." } }, /^Set MOCK_KEY\.$/],
    [{ auth: { type: "bearer", token: "hunter2\nx: y" } }, /the API key has a line break/],
    [{ auth: { type: "bearer", token: "“hunter2”" } }, /the API key has a line break or another character/],
    [{ headers: { "X-Key": "hunter2\r" } }, /the header "x-key" has a line break/],
    [{ headers: { "X-Key: hunter2": "" } }, /the header name that starts "X-Key"/],
    [{ baseUrl: "localhost:8080/hunter2" }, /the provider "mock" was not sent: its base_url is not a URL/],
  ])("%j sends nothing", async (provider, expected) => {
    const { outcome, error, request } = await attempt(say("ok"), { slug: "unknown", provider });
    expect([outcome, request]).toEqual(["rejected", undefined]);
    expect(error.message).toMatch(expected);
    expect(error.message).not.toContain("hunter2");
  });
});
