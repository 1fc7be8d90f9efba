import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect } from "vitest";
import { NO_PERMISSIONS } from "../../src/protocol/approvals.ts";
import { openServer } from "../app-server/support.ts";
import { openClient } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, patch, say, sessionIn, shell } from "../support/scripted-model.mjs";
import { castOf, escalate, models, verdict } from "./reviewing.ts";

const TOOL = "[features]\nrequest_permissions_tool = true";
const ask = (...write) =>
  call("request_permissions", { permissions: { file_system: { write }, network: { enabled: true } } });

describe("a grant of a part", () => {
  test("opens that part, and nothing that a whole grant would not", async ({ w }) => {
    const folders = ["a/sub", "a/.git", "b", "c", "d"];
    for (const name of folders) mkdirSync(w.path(`~/${name}`), { recursive: true });
    symlinkSync(w.path("~/d"), w.path("~/a/link"));
    const touches = ["a", ...folders].map((name) => `touch ~/${name}/f`).join("; ");
    const requests = await models(w, { agent: [ask("~/a", "~/b"), shell(touches)] }, TOOL);
    const client = await openClient(w);
    const write = ["a/sub", "a/.git", "a/link", "a/../c"].map((name) => `${w.home}/${name}`);
    await client.turn(() => ({ type: "accept", scope: "turn", only: { ...NO_PERMISSIONS, write } }));

    expect(["a", ...folders].filter((name) => w.exists(`~/${name}/f`))).toEqual(["a/sub"]);
    expect(JSON.parse(requests.agent[1].output)).toEqual({
      permissions: { network: null, file_system: { write: [w.path("~/a/sub")] } },
      scope: "turn",
    });
  });

  test("is cut down to the request where a client gives more", async () => {
    const { w, client, model } = await openServer([ask("/var/tmp/one", "/var/tmp/two")], { tables: TOOL });
    const turnId = await client.startTurn(await client.startThread());
    const entries = [{ path: { type: "path", path: "/var" }, access: "read" }];
    await client.answer("item/permissions/requestApproval", {
      permissions: { fileSystem: { write: ["/var/tmp/one", w.home], entries } },
      scope: "session",
    });
    await client.ended(turnId);
    expect(JSON.parse(model.requests[1].output.split("\n")[0])).toEqual({
      permissions: { network: null, file_system: { read: ["/var/tmp/two"], write: ["/var/tmp/one"] } },
      scope: "session",
    });
  });

  test("is no answer to a question about a command", async ({ w }) => {
    await models(w, { agent: [escalate("out")] });
    const client = await openClient(w);
    client.send("go");
    const { request } = await client.next("approvalRequested");
    const answer = { ...request.choices[0], only: NO_PERMISSIONS };
    client.thread.submit({ type: "answerApproval", requestId: request.id, answer });
    expect((await client.next("submissionRefused")).message).toContain("not one of the approval's choices");
  });
});

describe("a strict grant", () => {
  test("has every later action of its turn reviewed, and ends with the turn", async () => {
    const agent = [
      ask(),
      shell("touch yes"),
      shell("touch no"),
      patch("*** Add File: patched", "+x"),
      say("done"),
      shell("touch later; echo network-off=$CODEX_SANDBOX_NETWORK_DISABLED"),
    ];
    const { script, requests } = castOf({
      agent,
      reviewer: ["allow", "deny", "deny"].map((it) => verdict(it)),
    });
    const { w, client } = await openServer(script, { tables: TOOL });
    const threadId = await client.startThread();
    const turnId = await client.startTurn(threadId);
    const permissions = { network: { enabled: true } };
    const grant = { permissions, scope: "session", strictAutoReview: true };
    await client.answer("item/permissions/requestApproval", grant);
    await client.ended(turnId);
    await client.turn(threadId);

    expect(JSON.parse(requests.agent[1].output)).toMatchObject({ scope: "turn", strict_auto_review: true });
    expect(["yes", "no", "patched", "later"].filter((name) => w.exists(name))).toEqual(["yes", "later"]);
    expect(requests.reviewer).toHaveLength(3);
    expect(requests.agent.at(-1).output).toContain("network-off=1");
  });

  test("refuses a NUL for a terminal, and shows it to no reviewer", async ({ w }) => {
    let session_id;
    const noteSession = (request) => {
      session_id = sessionIn(request);
      return ask();
    };
    const agent = [
      shell("cat", { tty: true, yield_time_ms: 1 }),
      noteSession,
      () => call("write_stdin", { session_id, chars: "a\0b", yield_time_ms: 1 }),
    ];
    await models(w, { agent, reviewer: [verdict("allow")] }, TOOL);
    const client = await openClient(w);
    await client.turn(() => ({ type: "accept", scope: "turn", isStrict: true }));
    expect(client.decisions("stdin")).toEqual(["forbidden by code"]);
  });

  test("leaves the user the last word on what would have been asked of them", async ({ w }) => {
    const agent = [ask(), escalate("asked"), escalate("refused")];
    await models(w, { agent, reviewer: [verdict("allow"), verdict("deny")] }, TOOL);
    const client = await openClient(w);
    const asked = await client.turn(({ action }) =>
      action.type === "permissions" ? { type: "accept", scope: "turn", isStrict: true } : { type: "decline" },
    );
    expect(asked.map(({ action }) => action.type)).toEqual(["permissions", "command"]);
    expect(client.decisions("command").filter((it) => it !== "asked by code")).toEqual([
      "declined by user",
      "declined by reviewer",
    ]);
  });
});
