import { expect } from "vitest";
import { awaitNetwork, recover } from "../../src/model/retry.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { refuse } from "../support/scripted-model.mjs";

const LIMITS = { request: 4, stream: 5 };
const NO_JITTER = 0.5;

function waits(failure, limits = LIMITS) {
  const recovery = (attempt) => recover(failure, attempt, limits, NO_JITTER);
  const all = [];
  while (recovery(all.length).action === "wait") all.push(recovery(all.length).ms);
  return all;
}

test.each([
  [{ kind: "unavailable" }, [200, 400, 800, 1600]],
  [{ kind: "unavailable", retryAfterMs: 0 }, [0, 0, 0, 0]],
  [{ kind: "disconnected" }, [200, 400, 800, 1600, 3200]],
  [{ kind: "filtered" }, [200, 400, 800, 1600, 3200]],
  [{ kind: "throttled" }, [1000, 2000, 4000, 8000, 16_000]],
  [{ kind: "throttled", retryAfterMs: 63_000 }, Array(5).fill(63_000)],
  [{ kind: "truncated" }, [0, 0, 0]],
  [{ kind: "overflow" }, []],
  [{ kind: "rejected" }, []],
])("%j waits %j", (failure, expected) => {
  expect(waits(failure)).toEqual(expected);
});

test("backoff is capped, and a limit of zero means no retry", () => {
  expect(Math.max(...waits({ kind: "disconnected" }, { request: 0, stream: 100 }))).toBe(30_000);
  expect(waits({ kind: "unavailable" }, { request: 0, stream: 100 })).toEqual([]);
});

test("jitter moves a wait by up to a tenth, and the wait names its limit", () => {
  expect([0, 1].map((luck) => recover({ kind: "unavailable" }, 0, LIMITS, luck))).toEqual([
    { action: "wait", ms: 180, limit: 4 },
    { action: "wait", ms: 220, limit: 4 },
  ]);
});

test("the wait for the network grows to a minute", () => {
  expect([0, 1, 3, 4, 5000].map((attempt) => awaitNetwork(attempt).ms)).toEqual([
    5000, 10_000, 40_000, 60_000, 60_000,
  ]);
});

test("Bedrock keeps its limit on retries all the same", async ({ w }) => {
  const { url } = await w.model((_request, response) => void response.destroy());
  const provider = `[model_providers.amazon-bedrock]\nbase_url = "${url}"\nrequest_max_retries = 0`;
  w.write(
    "~/.codex/config.toml",
    `model_provider = "amazon-bedrock"\nfeatures.unbounded_connection_retries = true\n${provider}`,
  );
  w.env.AWS_BEARER_TOKEN_BEDROCK = w.env.MOCK_KEY;
  const client = await openClient(w);
  client.send("go");
  const { end } = await client.next("retrying", "turnCompleted");
  expect(end?.error).toMatchObject({ kind: "unavailable", message: expect.stringContaining(url) });
});

test("on request, a server that cannot be reached is waited for past the limit, until an interrupt", async ({
  w,
}) => {
  const hangUp = (_request, response) => void response.destroy();
  const options = {
    top: "features.unbounded_connection_retries = true",
    provider: "request_max_retries = 0",
  };
  await w.model([hangUp, refuse(503, { message: "busy" })], options);
  const client = await openClient(w);
  client.send("go");
  expect(await client.next("retrying", "turnCompleted")).toMatchObject({
    attempt: 1,
    limit: 0,
    waitMs: 5000,
  });
  expect(await client.run({ type: "interrupt" })).toMatchObject({ status: "interrupted" });
  expect(await client.run("again")).toMatchObject({ status: "failed" });
});
