// Starting, resuming, forking and leaving threads.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { ClientTool, ThreadRequest } from "../../../protocol/requests.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";
import { Projects } from "../../../store/details/projects.ts";
import { changeOf, configWith, ignoredSettings, OverridesSchema } from "../codex/overrides.ts";
import { codexTurn, SOURCE, startSettings } from "../codex/shapes.ts";
import { subscribe } from "../codex/subscriber.ts";
import { codexThread } from "../codex/thread.ts";
import { anyTable } from "../schemas.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { copyAttachments } from "./attachments.ts";
import { backwardsCursors, noteWholeHistory } from "./history.ts";
import { AboutThread, type Call, type Methods, maybeFlag, maybeText, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";
import { recordGitHead } from "./thread-metadata.ts";
import {
  byId,
  freshSummary,
  type History,
  inCodexWords,
  readHistory,
  readSummary,
  turnsNow,
} from "./thread-summary.ts";

const Tool = v.object({
  name: v.string(),
  namespace: maybeText,
  description: v.nullish(v.string(), ""),
  inputSchema: anyTable,
});
const Namespace = v.object({ type: v.literal("namespace"), name: v.string(), tools: v.array(Tool) });
const Start = v.object({
  ...OverridesSchema.entries,
  environments: v.nullish(v.array(v.object({ environmentId: v.string() })), []),
  dynamicTools: v.nullish(v.array(v.union([Namespace, Tool])), []),
  ephemeral: maybeFlag,
  allowProviderModelFallback: maybeFlag,
  threadSource: maybeText,
});
const Resume = v.object({ ...Start.entries, threadId: v.string(), excludeTurns: maybeFlag });
const Fork = v.object({ ...Resume.entries, lastTurnId: maybeText, beforeTurnId: maybeText });

type Joining = v.InferOutput<typeof Start> & { readonly excludeTurns?: boolean | null };

export const THREAD_LOADING_METHODS: Methods = {
  "thread/start": method(v.object({ ...Start.entries, projectId: maybeText }), async (params, call) => {
    const projects = new Projects(call.homes.tiro);
    const project = params.projectId ? projects.find(params.projectId) : undefined;
    const thread = await open(params, { type: "new" }, call);
    if (project && thread.handle.info.path !== null) projects.assign(thread.id, project.id);
    const history = { summary: freshSummary(thread), turns: [] };
    await join(thread, history, params, call);
    // A client may hold the id of a project that Codex has stored.
    if (params.projectId && !project) {
      const message =
        "The thread is in no project, since Tiro has none with that id. List the projects again.";
      call.connection.notify("warning", { threadId: thread.id, message });
    }
    call.broadcast("thread/started", { thread: codexThread(history.summary, call) });
  }),

  "thread/resume": method(Resume, (params, call) =>
    call.threads.inOrder(params.threadId, () => resume(params, call)),
  ),

  "thread/fork": method(Fork, fork),

  "thread/unsubscribe": method(AboutThread, ({ threadId }, { threads, connection, reply }) =>
    threads.inOrder(threadId, async () => {
      const thread = threads.find(threadId);
      if (!thread) return reply({ status: "notLoaded" });
      if (!thread.unsubscribe(connection)) return reply({ status: "notSubscribed" });
      reply({ status: "unsubscribed" });
      await threads.unloadIfUnused(thread);
    }),
  ),

  "thread/loaded/list": method(Paged, (params, { threads }) =>
    pageOf(
      threads.all.map(({ id }) => id),
      (id) => id,
      params,
    ),
  ),
};

async function open(
  params: v.InferOutput<typeof Start>,
  start: ThreadRequest["start"],
  { threads, config, homes, connection }: Call,
): Promise<LoadedThread> {
  const named = params.environments.map(({ environmentId }) => environmentId);
  const environments = named.length > 0 ? named : config.environments;
  const thread = await threads.open(
    { ...configWith(config, params), environments },
    {
      start,
      tools: params.dynamicTools.flatMap(clientTools),
      ephemeral: start.type !== "resume" && params.ephemeral === true,
      isAttended: true,
      mayReplaceModel: params.allowProviderModelFallback === true,
      source: SOURCE,
      originator: start.type === "resume" ? undefined : connection.client?.name,
      threadSource: params.threadSource ?? undefined,
    },
  );
  const isHere = (environments?.[0] ?? "local") === "local";
  if (start.type !== "resume" && isHere) recordGitHead(thread.handle.info, homes);
  return thread;
}

function clientTools(spec: v.InferOutput<typeof Namespace | typeof Tool>): ClientTool[] {
  if ("tools" in spec) return spec.tools.map((tool) => ({ ...tool, namespace: spec.name }));
  return [{ ...spec, namespace: spec.namespace ?? undefined }];
}

async function resume(params: v.InferOutput<typeof Resume>, call: Call): Promise<void> {
  const { threadId } = params;
  let thread = call.threads.find(threadId);
  if (thread) {
    const change = changeOf(params);
    if (change) await thread.handle.request("configure", change);
  } else {
    const summary = await readSummary(threadId, call);
    const placed = { ...params, cwd: params.cwd ?? summary.cwd };
    const { lastModelOf } = await import("./last-model.ts");
    const last = lastModelOf(summary, configWith(call.config, placed), call);
    const start = { type: "resume", query: byId(threadId) } as const;
    thread = await inCodexWords(threadId, open({ ...placed, ...last }, start, call));
  }
  await join(thread, await readHistory(threadId, call), params, call);
  // A client that comes back may still show a goal that has ended.
  if (!(await thread.handle.request("pursueGoal", {})))
    call.connection.notify("thread/goal/cleared", { threadId });
}

async function fork(params: v.InferOutput<typeof Fork>, call: Call): Promise<void> {
  const { threadId, lastTurnId } = params;
  const source = await readHistory(threadId, call);
  if (source.summary.path === null)
    throw new TiroError("An ephemeral thread is not stored, and cannot be forked.");
  if (lastTurnId && params.beforeTurnId)
    throw new TiroError("Name either lastTurnId or beforeTurnId, not both.");

  const beforeTurnId = lastTurnId ? turnAfter(source.turns, lastTurnId) : (params.beforeTurnId ?? undefined);
  const start = { type: "fork", query: byId(threadId), beforeTurnId } as const;
  const thread = await open({ ...params, cwd: params.cwd ?? source.summary.cwd }, start, call);
  const copy = await readHistory(thread.id, call);
  const summary = { ...copy.summary, forkedFromId: threadId };
  if (summary.path !== null) {
    copyAttachments(source.summary.id, thread.id, call);
    const projects = new Projects(call.homes.tiro);
    projects.assign(thread.id, projects.idOf(source.summary.id));
  }
  await join(thread, { ...copy, summary }, params, call);
  call.broadcast("thread/started", { thread: codexThread(summary, call) });
}

function turnAfter(turns: readonly StoredTurn[], turnId: string): string | undefined {
  const index = turns.findIndex(({ id }) => id === turnId);
  if (index === -1) throw new TiroError(`The thread has no turn with the id ${turnId}.`);
  return turns[index + 1]?.id;
}

/** Answers and subscribes in one go, so that no event falls between the two. */
async function join(thread: LoadedThread, history: History, params: Joining, call: Call): Promise<void> {
  const instructionSources = await thread.handle.request("listInstructionFiles", {});
  const { info } = thread.handle;
  const turns = turnsNow(history, thread);
  const shown = params.excludeTurns ? [] : turns.map((turn) => codexTurn(turn, "full", info.cwd));
  if (shown.length > 0) noteWholeHistory("Set `excludeTurns`", call);
  call.reply({
    thread: codexThread(history.summary, call, shown),
    ...startSettings(info),
    instructionSources,
    ...backwardsCursors(turns),
  });
  if (params.dynamicTools.length > 0) thread.toolOwner = call.connection;
  subscribe(thread, call.connection);
  call.mcpStartups.follow(thread);
  for (const message of ignoredSettings(params))
    call.connection.notify("warning", { threadId: thread.id, message });
}
