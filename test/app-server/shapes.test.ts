import { expect, test } from "vitest";
import { approvalPrompt } from "../../src/frontends/app-server/codex/approvals.ts";
import { inquiryPrompt } from "../../src/frontends/app-server/codex/inquiries.ts";
import { NO_PERMISSIONS } from "../../src/protocol/approvals.ts";

const ONCE = { type: "accept", scope: "once" };
const THREAD = { type: "accept", scope: "thread" };
const DECLINE = { type: "decline" };

function prompt(action, ...choices) {
  const request = { id: "r", itemId: "i", action, summary: "s", reason: "why" };
  return approvalPrompt({ ...request, choices: [...choices, DECLINE, { type: "abort" }] }, "/work");
}

test("a command's answer never grants more than was offered and said", () => {
  const standing = { type: "alwaysAllowPrefix", prefix: ["npm", "test"], reach: { type: "unsandboxed" } };
  const { read } = prompt({ type: "command", command: "npm test", cwd: "/work" }, ONCE, standing);
  const amend = (...words) =>
    read({ decision: { acceptWithExecpolicyAmendment: { execpolicy_amendment: words } } });
  expect([amend("npm", "test"), amend("npm"), read({ decision: "acceptForSession" })]).toEqual([
    standing,
    ONCE,
    ONCE,
  ]);
});

test("a host is allowed or blocked for good only by its own name", () => {
  const action = { type: "host", host: "example.com", port: 443, protocol: "https" };
  const { params, read } = prompt(action, ONCE, { type: "alwaysAllowHost" }, { type: "alwaysBlockHost" });
  const amend = (host, action) =>
    read({ decision: { applyNetworkPolicyAmendment: { network_policy_amendment: { host, action } } } }).type;
  expect(params.networkApprovalContext).toEqual({ host: "example.com", protocol: "https" });
  expect([
    amend("example.com", "allow"),
    amend("example.com", "deny"),
    amend("example.org", "allow"),
  ]).toEqual(["alwaysAllowHost", "alwaysBlockHost", "decline"]);
});

test("permissions can be granted whole, in part or not at all", () => {
  const permissions = { ...NO_PERMISSIONS, write: ["/a"], network: true };
  const { params, read } = prompt({ type: "permissions", permissions }, ONCE, THREAD);
  expect(read({ permissions: params.permissions, scope: "session" })).toEqual(THREAD);
  expect(read({ permissions: { network: { enabled: true } } })).toEqual({
    type: "accept",
    scope: "turn",
    only: { ...NO_PERMISSIONS, network: true },
  });
  const entries = [{ path: { type: "path", path: "/a/b" }, access: "deny" }];
  expect(read({ permissions: { fileSystem: { write: ["/a"], entries } } }).type).toBe("decline");
  expect(read({ permissions: {} })).toEqual(DECLINE);
});

test("a tool's approval is an empty form", () => {
  const { method, read } = prompt({ type: "tool", server: "db", tool: "drop", arguments: {} }, ONCE, THREAD);
  expect(method).toBe("mcpServer/elicitation/request");
  const results = [
    { action: "accept" },
    { action: "accept", _meta: { persist: "session" } },
    { action: "accept", _meta: { persist: "once" } },
    { action: "decline" },
  ];
  expect(results.map(read)).toEqual([ONCE, THREAD, ONCE, DECLINE]);
});

test("answers to questions lose Codex's wrapping", () => {
  const { read } = inquiryPrompt({ type: "questions", itemId: "i", questions: [] }, "r", "plan");
  expect(read({ answers: { q: { answers: ["yes"] } } })).toEqual({
    type: "questions",
    answers: { q: ["yes"] },
  });
  expect(read({ answers: { q: "yes" } })).toBeUndefined();
});

test("a question blocks only in plan mode", () => {
  const inMode = (mode) => inquiryPrompt({ type: "questions", itemId: "i", questions: [] }, "r", mode);
  expect(["plan", "default"].map((mode) => inMode(mode).params.isBlocking)).toEqual([true, false]);
});
