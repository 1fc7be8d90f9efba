import { expect } from "vitest";
import { headroomIn } from "../../src/model/headroom.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { withMemory } from "./support.ts";

test.for([
  [{}, undefined],
  [{ "x-codex-primary-used-percent": "10", "x-codex-secondary-used-percent": "80.5" }, 19.5],
  [{ "x-codex-primary-used-percent": "120" }, 0],
  [{ "x-ratelimit-remaining-tokens": "0", "x-ratelimit-limit-tokens": "500" }, 0],
  [{ "anthropic-ratelimit-requests-remaining": "10", "anthropic-ratelimit-requests-limit": "50" }, 20],
  [{ "x-ratelimit-remaining-tokens": "-1", "x-ratelimit-limit-tokens": "-1" }, undefined],
  [{ "x-ratelimit-remaining-tokens": "5", "x-ratelimit-limit-tokens": "0" }, undefined],
  [{ "x-ratelimit-remaining-requests": "", "x-ratelimit-limit-requests": "9" }, undefined],
])("the headers %j leave %s percent", ([headers, percent]) => {
  expect(headroomIn(headers)).toBe(percent);
});

test("no run starts while too little of a rate limit is left", async ({ w }) => {
  const turn = (_request, response) => {
    response.setHeader("x-codex-primary-used-percent", "70");
    return say("ok");
  };
  await withMemory(w, { turn, settings: "min_rate_limit_remaining_percent = 31" });
  const client = await openClient(w);
  await client.run("one");
  await client.run("two");
  expect(client.decisions("memory")).toEqual(["postponed by code"]);
});
