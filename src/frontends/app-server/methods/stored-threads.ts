// Naming, archiving and deleting threads.
import { existsSync } from "node:fs";
import * as v from "valibot";
import { codexThread } from "../codex/thread.ts";
import { AboutThread, type Call, type Method, type Methods, method } from "./method.ts";
import { byId, inCodexWords } from "./thread-summary.ts";

export const STORED_THREAD_METHODS: Methods = {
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

  "thread/archive": closingMethod("archiveThread", "thread/archived"),
  "thread/delete": closingMethod("deleteThread", "thread/deleted"),

  "thread/unarchive": method(AboutThread, async ({ threadId }, call) => {
    const { engine, reply, broadcast } = call;
    const summary = await inCodexWords(
      threadId,
      engine.request("unarchiveThread", { query: byId(threadId) }),
    );
    reply({ thread: codexThread(summary, call) });
    broadcast("thread/unarchived", { threadId });
  }),
};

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
