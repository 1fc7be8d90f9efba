import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call } from "../support/scripted-model.mjs";

const ANY_MODE = { overrides: ["features.default_mode_request_user_input=true"] };
const questions = [{ id: "db", header: "Store", question: "Which?", options: [] }];

test("with the feature on, the model can ask outside plan mode", async ({ w }) => {
  const { requests } = await w.model([call("request_user_input", { questions })]);
  const client = await openClient(w, ANY_MODE);
  client.send("go");
  const { requestId } = await client.next("inquiryRequested", "turnCompleted");
  await client.run({
    type: "answerInquiry",
    requestId,
    answer: { type: "questions", answers: { db: ["any"] } },
  });
  expect(requests[1].output).toBe('{"answers":{"db":{"answers":["any"]}}}');
});

test("but not where nobody could answer", async ({ w }) => {
  const { requests } = await w.model([]);
  await (await openClient(w, ANY_MODE, { isAttended: false })).run("go");
  expect(requests[0].text).not.toContain("request_user_input");
});
