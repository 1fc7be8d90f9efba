import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { openEditor } from "../acp/support.ts";
import { spawnClient, text } from "../app-server/client.mjs";
import { openServer } from "../app-server/support.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { TIRO } from "../support/world.mjs";
import { openUi, READY } from "../tui/support.ts";
import { KEYS } from "../tui/terminal.mjs";
import { changed, finding, report } from "./support.ts";

const BRIDGE = fileURLToPath(
  new URL("../../node_modules/@agentclientprotocol/codex-acp/dist/index.js", import.meta.url),
);

test("the command prints JSON or SARIF, and --fail-on gates on the priority", async ({ w }) => {
  changed(w);
  await w.model(() => report(finding({ code_location: { absolute_file_path: "src/a b.js" } })));
  const json = await w.run(["review", "--uncommitted", "--format", "json", "--fail-on", "P0"]);
  expect([json.code, JSON.parse(json.stdout).findings[0].priority]).toEqual([0, 1]);
  expect(json.stderr).toContain("tokens used: 110");

  const sarif = await w.run(["exec", "review", "--base", "trunk", "--format", "sarif", "--fail-on", "1"]);
  const [result] = JSON.parse(sarif.stdout).runs[0].results;
  expect([sarif.code, result.level]).toEqual([4, "error"]);
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe("src/a%20b.js");
});

test.for([
  [[], 1, "Say what to review"],
  [["--uncommitted", "--base", "x"], 2, "Name one thing"],
  [["--uncommitted", "--fail-on", "high"], 2, "P0, P1, P2 or P3"],
])("review %j is refused", async ([args, code, words], { w }) => {
  await w.model([]);
  expect(await w.run(["review", ...args])).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringContaining(words),
  });
});

test("review/start answers with its turn, and shows the findings", async () => {
  const { w, client } = await openServer([report(finding())]);
  changed(w);
  const threadId = await client.startThread();
  const params = { threadId, target: { type: "commit", sha: "HEAD", title: null } };
  await expect(client.call("review/start", { ...params, delivery: "detached" })).rejects.toMatchObject({
    code: -32600,
  });
  const { turn, reviewThreadId } = await client.call("review/start", params);
  expect([reviewThreadId, (await client.ended(turn.id)).status]).toEqual([threadId, "completed"]);
  const exited = client.heard("item/completed").find(({ item }) => item.type === "exitedReviewMode");
  expect(exited.item.review).toContain("Off by one");
});

test("/review works through codex-acp", async ({ w }) => {
  changed(w);
  await w.model(() => report(finding()));
  const editor = spawnClient(w, process.execPath, [BRIDGE], {
    env: { CODEX_PATH: TIRO },
    extra: { jsonrpc: "2.0" },
  });
  await editor.call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await editor.call("session/new", { cwd: w.cwd, mcpServers: [] });
  const { stopReason } = await editor.call("session/prompt", { sessionId, prompt: text("/review") });
  const said = editor.heard("session/update").map(({ update }) => update.content?.text ?? "");
  expect([stopReason, said.join("").split("Off by one").length - 1]).toEqual(["end_turn", 1]);
  editor.child.stdin.end();
  await editor.exited;
});

test("/review works in an editor", async ({ w }) => {
  changed(w);
  await w.model([report(finding())]);
  const editor = await openEditor(w);
  await editor.prompt((await editor.open()).sessionId, "/review --base trunk");
  expect(editor.textOf("agent_message_chunk")).toContain("[P1] Off by one");
});

test("the terminal UI picks a branch and shows the findings", async ({ w }) => {
  changed(w);
  const { requests } = await w.model([report(finding())]);
  const ui = await openUi(w);
  await ui.enter("/review");
  await ui.sees("What should be reviewed?", READY);
  ui.type(KEYS.down, KEYS.enter);
  await ui.sees("Against which branch?", "trunk");
  ui.type(KEYS.enter);
  await ui.sees("Review finished: 1 finding", "[P1] Off by one", "It skips the last.");
  expect(requests[0].said("user")).toContain("would bring to trunk");
});
