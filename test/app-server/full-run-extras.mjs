// The parts of the full run that use the protocol's experimental methods.
import { text } from "./client.mjs";

export async function lookAround(client, threadId, world) {
  const about = (method, params) => client.call(`thread/${method}`, { threadId, ...params });
  const { id: expectedTurnId } = await client.turn(threadId);
  await about("sample", { expectedTurnId, prompt: "Name it", stream: true });
  await about("searchOccurrences", { searchTerm: "go" });
  await about("search/stream", { searchTerm: "go" });
  for (const method of ["sample", "search", "search/stream"])
    await about(`${method}/cancel`, { requestId: 1 });
  for (const method of ["timeline/list", "metadata/list", "increment_elicitation", "decrement_elicitation"])
    await about(method);
  await about("prepareApprovedPlan", { markdown: "1. Try" });
  const toolOutput = { name: "ci", output: [{ type: "input_text", text: "red" }] };
  await client.turn(threadId, "", { input: [], toolOutput });
  const { readState } = await about("read");
  await about("readState/update", { operation: { type: "unread" }, expectedRevision: readState.revision });

  for (const method of ["info", "status"])
    await client.call(`environment/${method}`, { environmentId: "local" });
  await client.call("fs/createUniqueDirectory", { path: world.path("claimed") });
  await client.call("experimentalFeature/enablement/set", { enablement: { goals: true } });
  await client.call("windowsSandbox/setupStart", { mode: "elevated" });
  await client.call("mcpServer/event/stream/stop", { subscriptionId: "none" });
}

export async function useQueue(client, threadId) {
  const queue = (method, params) => client.call(`thread/queue/${method}`, { threadId, ...params });
  await client.call("thread/shellCommand", { threadId, command: "sleep 600" });
  const add = async () =>
    (await queue("add", { input: text("next"), clientUserMessageId: "c" })).queuedSubmission.id;
  const [first, second] = [await add(), await add()];
  await queue("update", { queuedSubmissionId: first, input: text("other") });
  await queue("reorder", { queuedSubmissionIds: [second, first] });
  await queue("delete", { queuedSubmissionId: second });
  await queue("list");
  await client.next(
    "item/started",
    ({ item }) => item.source === "userShell" && item.command.includes("sleep"),
  );
  await client.call("turn/interrupt", { threadId });
  await client.next("turn/completed");
  await client.ended((await queue("start")).turn.id);
}

export async function useProjects(client, threadId, world) {
  const contents = { name: "Mine", roots: [{ path: world.cwd }] };
  await client.call("project/create", { ...contents, idempotencyKey: "1" });
  const { project } = await client.call("project/import", {
    ...contents,
    idempotencyKey: "2",
    threads: [threadId],
  });
  for (const method of ["read", "update", "move", "list", "delete"])
    await client.call(`project/${method}`, { projectId: project.id });
}

export async function useProcesses(client, world) {
  const about = (method, params) => client.call(`process/${method}`, { processHandle: "p", ...params });
  await about("spawn", { command: ["cat"], cwd: world.cwd, tty: true, timeoutMs: null });
  await about("writeStdin", { deltaBase64: "aGkK" });
  await client.next("process/outputDelta");
  await about("resizePty", { size: { cols: 80, rows: 24 } });
  await about("kill");
  await client.next("process/exited");
}

export async function useImporter(client, world) {
  const importer = (method, params) => client.call(`externalAgentConfig/${method}`, params);
  world.write("~/.claude/commands/hello.md", "Say hello");
  const { items } = await importer("detect", { includeHome: true });
  await importer("import", { migrationItems: items });
  await client.next("externalAgentConfig/import/completed");
  await importer("import/recordHistory", { providerId: "other", itemTypeResults: [] });
  await importer("import/readHistories");
}
