// What the model still knows after a compaction, or after a file has become unreadable.
import { mkdirSync, rmSync } from "node:fs";
import { expect } from "vitest";
import { keptMessages } from "../../src/context/compaction/kept-requests.ts";
import { messageText, reportText } from "../../src/features/agents/wording.ts";
import { textMessage } from "../../src/protocol/history.ts";
import { openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";
import { summarising } from "./support.ts";

async function compactAndGoOn(client) {
  expect(await client.run({ type: "compact" })).toEqual({ status: "completed" });
  await client.run("go on");
}

test("a later model keeps its own instructions, once, until the first model is back", async ({ w }) => {
  const models = ["gpt-5.5", "second"].map((slug) => ({
    slug,
    context_window: 100_000,
    base_instructions: `RULES-OF-${slug}`,
  }));
  const top = `model_catalog_json = "${w.write("~/models.json", JSON.stringify({ models }))}"`;
  const { requests } = await w.model(summarising([]), { top });
  const client = await openClient(w);
  const switchTo = (model) => client.thread.request("configure", { settings: { model } });
  const rules = () => requests.at(-1).text.match(/RULES-OF-[\w.-]+/g);
  await client.run("one");
  await switchTo("second");
  await client.run("two");
  for (const _round of [1, 2]) {
    await compactAndGoOn(client);
    expect(rules()).toEqual(["RULES-OF-gpt-5.5", "RULES-OF-second"]);
  }
  await switchTo("gpt-5.5");
  await client.run("three");
  await compactAndGoOn(client);
  expect(rules()).toEqual(["RULES-OF-gpt-5.5"]);
});

sandboxTest("a prefix that the user has allowed is told again", async ({ w }) => {
  const options = { sandbox_permissions: "require_escalated", prefix_rule: ["touch"] };
  const { requests } = await w.model(summarising([shell(`touch ${w.path("~/a")}`, options)]));
  const client = await openClient(w);
  await client.turn(({ choices }) => choices.find(({ type }) => type === "alwaysAllowPrefix"));
  await compactAndGoOn(client);
  expect(requests.at(-1).outputs).toEqual([]);
  expect(requests.at(-1).text.match(/need no approval[^`]*`touch`/g)).toHaveLength(1);
});

test("a Stop hook's prompt is kept until the user asks for something else", async ({ w }) => {
  const command = "test -e asked && exit 0; touch asked; echo RUN-THE-TESTS >&2; exit 2";
  w.write(
    "~/.codex/hooks.json",
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }),
  );
  const { requests } = await w.model(summarising([]));
  const client = await openClient(w, { flags: { hooks: { bypass_trust: true } } });
  await client.run("one");
  await compactAndGoOn(client);
  expect(requests.at(-1).said("user")).toMatch(/RUN-THE-TESTS.*THE-SUMMARY/s);
  await compactAndGoOn(client);
  expect(requests.at(-1).text).not.toContain("RUN-THE-TESTS");
});

test("agents' newest messages are kept in the room that the requests leave, and reports are not", () => {
  const request = textMessage("user", "x".repeat(2000));
  const [long, short] = ["y".repeat(2000), "use tabs"].map((text) =>
    textMessage("user", messageText("/root/a", "/root", text)),
  );
  const agent = { path: "/root/a", state: { status: "completed", message: "done" } };
  const history = [request, long, short, textMessage("user", reportText("v2", agent, "/root"))];
  expect(keptMessages(history, 5000)).toEqual([request, long, short]);
  expect(keptMessages(history, 700)).toEqual([request, short]);
  expect(keptMessages(history, 400)).toHaveLength(1);
});

test("the user's AGENTS.md holds while it cannot be read, and goes when it is removed", async ({ w }) => {
  const path = w.write("~/.codex/AGENTS.md", "NEVER-PUSH");
  const { requests } = await w.model(summarising([]));
  const client = await openClient(w);
  await client.run("one");
  rmSync(path);
  mkdirSync(path);
  await compactAndGoOn(client);
  expect(requests.at(-1).said("user")).toContain("NEVER-PUSH");
  expect(client.seen.filter(({ message }) => message?.includes("last read still holds"))).toHaveLength(1);

  rmSync(path, { recursive: true });
  await client.run("two");
  expect(requests.at(-1).said("user")).toContain("# AGENTS.md instructions\n(The earlier one no longer");
});
