import { expect } from "vitest";
import { castOf, escalate, verdict } from "../permissions/reviewing.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { openServer } from "./support.ts";

const COMPLETED = "item/autoApprovalReview/completed";

async function reviewedThread(scripts, settings = "") {
  const { script, requests } = castOf(scripts);
  const options = { top: 'approvals_reviewer = "auto_review"', tables: `[auto_review]\n${settings}` };
  const server = await openServer(script, options);
  return { ...server, requests, threadId: await server.client.startThread() };
}

test("a client hears of a review, and can approve what was denied", async () => {
  const denial = verdict("deny", { risk_level: "critical", user_authorization: "low" });
  const agent = [escalate("a"), say("refused"), escalate("a")];
  const { w, client, threadId } = await reviewedThread({ agent, reviewer: [denial] });
  const { id: turnId } = await client.turn(threadId);

  const [started] = client.heard("item/autoApprovalReview/started");
  expect(started).toEqual({
    threadId,
    turnId,
    startedAtMs: expect.any(Number),
    reviewId: expect.any(String),
    targetItemId: agent[0].call_id,
    review: { status: "inProgress", riskLevel: null, userAuthorization: null, rationale: null },
    action: { type: "command", source: "unifiedExec", command: "/bin/bash -lc 'touch ~/a'", cwd: w.cwd },
  });
  const review = {
    status: "denied",
    riskLevel: "critical",
    userAuthorization: "low",
    rationale: "because-deny",
  };
  expect(client.heard(COMPLETED)).toEqual([
    { ...started, review, completedAtMs: expect.any(Number), decisionSource: "agent" },
  ]);
  const message = "Automatic approval review denied (risk: critical, authorization: low): because-deny";
  expect(client.heard("guardianWarning")).toEqual([{ threadId, message }]);

  const approve = (status) =>
    client.call("thread/approveGuardianDeniedAction", { threadId, event: { id: started.reviewId, status } });
  await expect(approve("approved")).rejects.toThrow("Only a denied action");
  expect(await approve("denied")).toEqual({});
  await client.turn(threadId, "again");
  expect(w.exists("~/a")).toBe(true);
  expect(client.heard("turn/started")).toHaveLength(2);
});

test("a review that the scorer does not spare is flagged, and an interrupt aborts it", async () => {
  const agent = [patch("*** Add File: ../outside", "+x")];
  const scripts = { agent, scorer: [say("high")], reviewer: [() => undefined] };
  const { client, threadId } = await reviewedThread(scripts, 'scorer_model = "gpt-5.5"');
  const turnId = await client.startTurn(threadId);
  await client.next("autoApprovalReview/strictReviewRequired");
  await client.call("turn/interrupt", { threadId, turnId });
  expect((await client.next(COMPLETED)).params).toMatchObject({
    review: { status: "aborted" },
    action: { type: "applyPatch", files: [expect.stringMatching(/\/outside$/)] },
  });
});

test("a turn that the reviewer ends has Codex's code for that, on request", async () => {
  const scripts = { agent: ["a", "b", "c"].map(escalate), reviewer: [1, 2, 3].map(() => verdict("deny")) };
  const { client, threadId } = await reviewedThread(scripts, 'circuit_break_action = "strict"');
  expect((await client.turn(threadId)).error.codexErrorInfo).toBe("tooManyDenials");
  expect(client.heard("guardianWarning").at(-1).message).toContain("3 actions in a row");
});

test("a proposed call is assessed, and neither run nor kept", async () => {
  const reviewer = [verdict("allow"), verdict("deny"), say("?"), say("?"), say("?")];
  const { w, client, threadId, requests } = await reviewedThread({ reviewer });
  await client.turn(threadId, "the task");
  const toolCall = escalate("a");
  const assess = (more) => client.call("thread/guardianReview", { threadId, toolCall, ...more });

  expect(await assess()).toEqual({
    callId: toolCall.call_id,
    assessment: {
      outcome: "allow",
      riskLevel: "low",
      userAuthorization: "unknown",
      rationale: "because-allow",
    },
  });
  expect(requests.reviewer[0].said("user")).toMatch(/"from":"user","text":"the task"[\s\S]*touch ~\/a/);

  const messages = [{ role: "user", text: "the root's" }];
  const rootEvidence = { messages, missingUserInstructions: false, missingAssistantContext: false };
  expect(await assess({ rootEvidence })).toMatchObject({ usedRootEvidence: true });
  expect(requests.reviewer[1].said("user").match(/"from":"user".*/g)).toEqual([
    `"from":"user","text":"the root's"}`,
  ]);

  await expect(assess()).rejects.toThrow("The automatic review failed");
  await client.turn(threadId);
  expect([w.exists("~/a"), requests.agent[1].text.includes("touch")]).toEqual([false, false]);
});
