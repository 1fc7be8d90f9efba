// One session that uses the server's methods and provokes its notifications and requests.
import {
  call,
  finish,
  patch,
  refuse,
  say,
  sendData,
  sessionIn,
  shell,
  streamItems,
} from "../support/scripted-model.mjs";
import { spawnServer, text } from "./client.mjs";
import { lookAround, useImporter, useProcesses, useProjects, useQueue } from "./full-run-extras.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const CONFIG = { tables: "[features]\nrequest_permissions_tool = true" };

const WITHOUT_PARAMETERS = `
  account/read account/securitySetup/read accountSession/list remoteControl/status/read app/list app/installed
  model/list modelProvider/list modelProvider/capabilities/read collaborationMode/list configRequirements/read
  permissionProfile/list experimentalFeature/list skills/list hooks/list mcpServerStatus/list plugin/list
  plugin/installed threadSection/list thread/loaded/list thread/list server/diagnostics windowsSandbox/readiness`;

function thinkAloud(_request, response) {
  const item = { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "Hmm" }] };
  const place = { output_index: 0, item_id: item.id, summary_index: 0 };
  sendData(response, { type: "response.output_item.added", output_index: 0, item: { ...item, summary: [] } });
  sendData(response, { type: "response.reasoning_summary_text.delta", ...place, delta: "Hmm" });
  streamItems(response, [item, call("update_plan", { plan: [{ step: "Try", status: "in_progress" }] })]);
  finish(response);
}

const SCRIPT = [
  refuse(500, { message: "try again" }, { "retry-after": "0" }),
  thinkAloud,
  shell("git status", { sandbox_permissions: "require_escalated", justification: "to look" }),
  patch("*** Add File: notes.txt", "+one"),
  call("request_permissions", { permissions: { network: { enabled: true } }, reason: "to fetch" }),
  call("lookup", { id: 1 }),
  call("view_image", { path: "pixel.png" }),
  [
    { type: "web_search_call", id: "ws_1", status: "completed", action: { type: "search", query: "x" } },
    say("Done"),
  ],
  shell("cat", { tty: true, yield_time_ms: 250 }),
  (request) => call("write_stdin", { session_id: sessionIn(request), chars: "hi\n" }),
  shell("echo waiting; sleep 600", { yield_time_ms: 30_000 }),
  refuse(400, { message: "no" }),
];

/** Returns the client, which has recorded every message. */
export async function fullRun(world) {
  world.write("pixel.png", Buffer.from(PIXEL, "base64"));
  await world.model(SCRIPT, CONFIG);
  const client = await spawnServer(world);
  const dynamicTools = [{ name: "lookup", description: "Looks up.", inputSchema: { type: "object" } }];
  const threadId = await client.startThread({
    sandbox: "read-only",
    dynamicTools,
    config: { made_up_key: 1 },
  });

  await runTurns(client, threadId, world.cwd);
  await keepDetails(client, threadId);
  await lookAround(client, threadId, world);
  await useQueue(client, threadId);
  await useProjects(client, threadId, world);
  await useProcesses(client, world);
  await manageThread(client, threadId);
  await useFiles(client, world);
  await useImporter(client, world);
  await useSetup(client, world);
  client.child.stdin.end();
  await client.exited;
  return client;
}

async function runTurns(client, threadId, cwd) {
  const input = [...text("go"), { type: "localImage", path: "pixel.png" }];
  const first = await client.startTurn(threadId, "", { input, effort: "high" });
  await client.answer("item/commandExecution/requestApproval", { decision: "accept" });
  await client.answer("item/fileChange/requestApproval", { decision: "accept" });
  await client.answer("item/permissions/requestApproval", { permissions: { network: { enabled: true } } });
  await client.answer("item/tool/call", { success: true, contentItems: [{ type: "inputText", text: "1" }] });
  await client.ended(first);

  const turnId = await client.startTurn(threadId);
  await client.next("item/commandExecution/outputDelta", ({ delta }) => delta.includes("waiting"));
  await client.call("thread/environment/attach", { threadId, turnId, environmentId: "local", cwd });
  const { data } = await client.call("thread/backgroundTerminals/list", { threadId });
  await client.call("thread/backgroundTerminals/terminate", { threadId, processId: data[0].processId });
  await client.call("turn/settings/update", { threadId, turnId, effort: "low" });
  await client.call("turn/steer", { threadId, expectedTurnId: turnId, input: text("also") });
  await client.call("turn/interrupt", { threadId, turnId });
  await client.ended(turnId);
  await client.turn(threadId, "fail");

  await client.call("thread/compact/start", { threadId });
  await client.next("turn/completed");
  await client.call("thread/shellCommand", { threadId, command: "echo mine" });
  await client.next("turn/completed");
}

async function keepDetails(client, threadId) {
  const about = (method, params) => client.call(method, { threadId, ...params });
  await about("thread/metadata/update", { gitInfo: { branch: "next" } });
  const sectionId = (await client.call("threadSection/create", { name: "Later" })).section.id;
  await client.call("threadSection/update", { sectionId, name: "Now", appearance: { icon: "star" } });
  await about("thread/section/move", { sectionId });
  await client.call("thread/list", { sectionId, sortKey: "section_position" });
  await client.call("threadSection/delete", { sectionId });

  const identity = { attachmentType: "pr", identityKey: "7" };
  await about("thread/attachment/add", { ...identity, payload: { open: true } });
  await about("thread/attachment/list");
  await client.call("thread/attachmentOwner/list", identity);
  await about("thread/attachment/remove", identity);
  const [{ turnId, item }] = (await about("thread/items/list")).data;
  await about("thread/items/read", { turnId, itemIds: [item.id] });
}

async function useFiles(client, world) {
  const [folder, path] = [world.path("folder"), world.path("folder/a.txt")];
  await client.call("fs/createDirectory", { path: folder });
  await client.call("fs/watch", { watchId: "w", path: folder });
  await client.call("fs/writeFile", { path, dataBase64: "aGkK" });
  await client.next("fs/changed");
  await client.call("fs/unwatch", { watchId: "w" });
  await client.call("fs/readDirectory", { path: folder });
  await client.call("fs/copy", { sourcePath: path, destinationPath: `${path}.copy` });
  for (const method of ["readFile", "getMetadata", "remove"]) await client.call(`fs/${method}`, { path });

  const search = { sessionId: "s", roots: [world.cwd], query: "notes" };
  for (const step of ["Start", "Update", "Stop"]) await client.call(`fuzzyFileSearch/session${step}`, search);
}

async function manageThread(client, threadId) {
  const about = (method, params) => client.call(method, { threadId, ...params });
  const { data: turns } = await about("thread/turns/list", { itemsView: "full" });
  await about("thread/read", { includeTurns: true });
  await about("thread/items/list");
  await about("thread/name/set", { name: "All of it" });
  await about("thread/settings/update", {
    sandboxPolicy: { type: "externalSandbox" },
    approvalPolicy: { granular: {} },
  });
  await about("thread/inject_items", { items: [] });
  for (const method of ["goal/get", "goal/clear", "attachment/list", "backgroundTerminals/clean", "resume"])
    await about(`thread/${method}`);
  await client.call("thread/search", { searchTerm: "go" });
  const { thread: fork } = await about("thread/fork");
  await about("thread/revert", { beforeTurnId: turns[0].id });
  for (const method of ["unsubscribe", "resume", "archive", "unarchive"]) await about(`thread/${method}`);
  await client.call("thread/delete", { threadId: fork.id });
}

async function useSetup(client, world) {
  for (const method of WITHOUT_PARAMETERS.trim().split(/\s+/)) await client.call(method);
  const edit = { keyPath: "model_verbosity", value: "low", mergeStrategy: "replace" };
  await client.call("config/value/write", edit);
  await client.call("config/batchWrite", { edits: [edit] });
  await client.call("config/read", { includeLayers: true });
  const settings = { type: "customGateway", providerId: "mine", baseUrl: "http://127.0.0.1:1/v1" };
  await client.call("modelProvider/config/write", { settings });
  await client.call("modelProvider/default/set", { providerId: "mock" });
  await client.call("account/login/start", { type: "apiKey", apiKey: "sk-made-up-0123456789" });
  await client.call("account/login/cancel", { loginId: "none" });
  await client.call("account/logout");
  await client.call("fuzzyFileSearch", { query: "notes", roots: [world.cwd] });

  const ended = client.call("command/exec", { command: ["cat"], processId: "cat", tty: true });
  await client.call("command/exec/write", { processId: "cat", deltaBase64: "aGkK" });
  await client.next("command/exec/outputDelta");
  await client.call("command/exec/resize", { processId: "cat", size: { cols: 80, rows: 24 } });
  await client.call("command/exec/terminate", { processId: "cat" });
  await ended;
}
