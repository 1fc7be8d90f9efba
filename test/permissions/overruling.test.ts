import { describe, expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { escalate, models, verdict } from "./reviewing.ts";

const AUTO = { flags: { approvals_reviewer: "auto_review" } };
const denials = (count) => Array.from({ length: count }, () => verdict("deny"));

describe("the user's approval of a refused action", () => {
  test("lets that action through once, and no other", async ({ w }) => {
    const agent = [escalate("a"), say("refused"), escalate("b"), escalate("a"), escalate("a")];
    const requests = await models(w, { agent, reviewer: denials(3) });
    const client = await openClient(w, AUTO);
    await client.run("go");
    const [refusal, ...others] = await client.thread.request("listRefusals", {});
    expect([refusal.reason, others]).toEqual(["because-deny", []]);

    await client.thread.request("approveRefusal", { id: refusal.id, retry: true });
    await client.next("turnCompleted");
    expect(requests.agent[2].said("developer")).toMatch(/has approved an action.*touch ~\/a/);
    expect([w.exists("~/a"), w.exists("~/b")]).toEqual([true, false]);
    expect(client.decisions("command").filter((it) => it !== "asked by code")).toEqual([
      "declined by reviewer",
      "declined by reviewer",
      "approved by user",
      "declined by reviewer",
    ]);
  });

  test("ends with the next turn", async ({ w }) => {
    const agent = [escalate("a"), say("refused"), say("not now"), escalate("a")];
    await models(w, { agent, reviewer: denials(2) });
    const client = await openClient(w, AUTO);
    await client.run("go");
    const [{ id }] = await client.thread.request("listRefusals", {});
    await client.thread.request("approveRefusal", { id });
    await client.run("wait");
    await client.run("now");
    expect(w.exists("~/a")).toBe(false);
    await expect(client.thread.request("approveRefusal", { id: "other" })).rejects.toThrow("try again");
  });
});

describe("the catalog", () => {
  const catalog = (w, row) => {
    const models = [{ slug: "gpt-5.5", apply_patch_tool_type: "freeform", ...row }];
    return `model_catalog_json = "${w.write("~/catalog.json", JSON.stringify({ models }))}"`;
  };

  test.for([
    ["", undefined],
    ['circuit_break_action = "strict"', "denials"],
    ['circuit_break_action = "unheard-of"', undefined],
  ])("ends a cyber model's turn at one denial; with %j its kind is %s", async ([setting, kind], { w }) => {
    const row = { model_specialty: "cyber", auto_review_model_override: "judge" };
    const scripts = { agent: [escalate("a")], reviewer: denials(1) };
    const requests = await models(w, scripts, `[auto_review]\n${setting}`, catalog(w, row));
    const { error } = await (await openClient(w, AUTO)).run("go");
    expect([error.message, error.kind]).toEqual([expect.stringContaining("a cyber model"), kind]);
    expect(requests.reviewer[0].body.model).toBe("judge");
  });

  test("leaves to the user what its modes leave out, and lets no score spare a synchronous review", async ({
    w,
  }) => {
    const isScored = () => client.decisions("review").includes("scored by reviewer");
    const scripts = {
      agent: [patch(`*** Add File: ${w.path("~/p")}`, "+x"), escalate("a")],
      scorer: [say("low"), say("low")],
      reviewer: [() => until(isScored).then(() => verdict("deny"))],
    };
    const top = catalog(w, { guardian: { file_changes: "synchronous" } });
    await models(w, scripts, '[auto_review]\nscorer_model = "gpt-5.5"', top);
    const client = await openClient(w, AUTO);
    await client.turn();
    expect(client.decisions("patch")).toEqual(["asked by code", "declined by reviewer"]);
    expect(client.decisions("command")).toEqual(["asked by code", "approved by user"]);
  });
});
