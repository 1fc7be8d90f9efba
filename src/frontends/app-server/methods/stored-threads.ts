// Listing, naming, archiving and deleting threads.
import { existsSync } from "node:fs";
import * as v from "valibot";
import type { ThreadFilter } from "../../../protocol/stored-threads.ts";
import { codexThread } from "../codex/shapes.ts";
import {
  AboutThread,
  type Call,
  type Method,
  type Methods,
  maybeCount,
  maybeFlag,
  maybeText,
  maybeTexts,
  method,
  refused,
} from "./method.ts";
import { byId, inCodexWords } from "./thread-summary.ts";

const Listing = v.object({
  cursor: maybeText,
  limit: maybeCount,
  sortKey: maybeText,
  sortDirection: v.nullish(v.picklist(["asc", "desc"])),
  cwd: v.nullish(v.union([v.string(), v.array(v.string())])),
  archived: maybeFlag,
  searchTerm: maybeText,
  modelProviders: maybeTexts,
  sourceKinds: maybeTexts,
});

export const STORED_THREAD_METHODS: Methods = {
  "thread/list": method(Listing, async (params, { engine, threads }) => {
    const page = await engine.request("listThreads", filterOf(params));
    const data = page.threads.map((summary) => codexThread(summary, threads.find(summary.id)));
    return { data, nextCursor: page.nextCursor, backwardsCursor: null };
  }),

  "thread/search": method(Listing, async (params, { engine, threads }) => {
    const page = await engine.request("listThreads", { ...filterOf(params), searchesContent: true });
    const data = page.threads.map((summary) => ({
      thread: codexThread(summary, threads.find(summary.id)),
      snippet: summary.preview,
    }));
    return { data, nextCursor: page.nextCursor, backwardsCursor: null };
  }),

  "thread/name/set": method(
    v.object({ threadId: v.string(), name: v.string() }),
    async ({ threadId, name }, { engine, reply, broadcast }) => {
      const named = await inCodexWords(
        threadId,
        engine.request("nameThread", { query: byId(threadId), name }),
      );
      reply({});
      broadcast("thread/name/updated", { threadId, threadName: named.name });
    },
  ),

  "thread/metadata/update": refused(
    "Tiro stores no Git details or project with a thread, so there is none to update.",
  ),

  "thread/archive": closingMethod("archiveThread", "thread/archived"),
  "thread/delete": closingMethod("deleteThread", "thread/deleted"),

  "thread/unarchive": method(AboutThread, async ({ threadId }, { engine, reply, broadcast }) => {
    const summary = await inCodexWords(
      threadId,
      engine.request("unarchiveThread", { query: byId(threadId) }),
    );
    reply({ thread: codexThread(summary, undefined) });
    broadcast("thread/unarchived", { threadId });
  }),
};

/** An empty list stands for no filter. */
function filterOf(params: v.InferOutput<typeof Listing>): ThreadFilter {
  const some = (list: string[] | null | undefined): string[] | undefined => (list?.length ? list : undefined);
  return {
    cwds: some([params.cwd ?? []].flat()),
    archived: params.archived ?? undefined,
    search: params.searchTerm || undefined,
    modelProviders: some(params.modelProviders),
    sources: some(params.sourceKinds),
    sortBy: (params.sortKey ?? "created_at") === "created_at" ? "createdAt" : "updatedAt",
    oldestFirst: params.sortDirection === "asc",
    limit: params.limit || undefined,
    cursor: params.cursor ?? undefined,
  };
}

function closingMethod(request: "archiveThread" | "deleteThread", notification: string): Method {
  const run = async (threadId: string, { engine, threads, reply, broadcast }: Call): Promise<void> => {
    const loaded = threads.find(threadId);
    if (loaded) await threads.unload(loaded);
    // An ephemeral thread, or one in which nothing was said, leaves no rollout.
    const path = loaded?.handle.info.path;
    const isGone = path === null || (path !== undefined && !existsSync(path));
    if (!isGone) await inCodexWords(threadId, engine.request(request, { query: byId(threadId) }));
    reply({});
    broadcast(notification, { threadId });
  };
  return method(AboutThread, ({ threadId }, call) =>
    call.threads.inOrder(threadId, () => run(threadId, call)),
  );
}
