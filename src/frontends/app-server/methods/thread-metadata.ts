// A thread's Git details, and its project.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { Homes } from "../../../config/config.ts";
import { readGitHead, withoutCredentials } from "../../../config/git-head.ts";
import type { ThreadInfo } from "../../../protocol/events.ts";
import { gitRecords } from "../../../store/details/git-details.ts";
import { codexSource, codexThread, gitInfoOf } from "../codex/thread.ts";
import { type Methods, maybeText, method, shortText } from "./method.ts";
import { moveToProject } from "./projects.ts";
import { storedSummary } from "./thread-summary.ts";

/** Null clears the field, and a missing one stays. */
const field = v.nullish(shortText);
const Update = v.object({
  threadId: v.string(),
  projectId: maybeText,
  gitInfo: v.nullish(v.object({ sha: field, branch: field, originUrl: field })),
});

const Conversation = v.union([
  v.object({ conversationId: v.string() }),
  v.object({ rolloutPath: v.string() }),
]);

export const THREAD_METADATA_METHODS: Methods = {
  "thread/metadata/update": method(Update, async ({ threadId, projectId, gitInfo }, call) => {
    if (!gitInfo && typeof projectId !== "string")
      throw new TiroError("thread metadata update must include at least one field, such as gitInfo.");
    const summary = await storedSummary(threadId, call);
    if (typeof projectId === "string") moveToProject(summary.id, projectId || null, call);
    if (gitInfo) {
      const {
        sha = null,
        branch = null,
        originUrl = null,
      } = { ...gitInfoOf(summary, call.homes), ...gitInfo };
      const head = { sha, branch, originUrl: originUrl && withoutCredentials(originUrl) };
      gitRecords(call.homes.tiro).set(summary.id, head);
    }
    return { thread: codexThread(summary, call) };
  }),

  getConversationSummary: method(Conversation, async (params, call) => {
    const stored = await storedSummary(
      "conversationId" in params ? params.conversationId : idIn(params.rolloutPath),
      call,
    );
    const git = gitInfoOf(stored, call.homes);
    const summary = {
      conversationId: stored.id,
      path: stored.path,
      preview: stored.preview,
      timestamp: new Date(stored.createdAt).toISOString(),
      updatedAt: new Date(stored.updatedAt).toISOString(),
      modelProvider: stored.modelProvider ?? "",
      cwd: stored.cwd,
      cliVersion: stored.version ?? "",
      source: codexSource(stored),
      gitInfo: git && { sha: git.sha, branch: git.branch, origin_url: git.originUrl },
    };
    return { summary };
  }),
};

/** Only a thread of either home is read, wherever the path leads. */
function idIn(rolloutPath: string): string {
  const [, id] = /([0-9a-f-]{36})\.jsonl(\.zst)?$/.exec(rolloutPath) ?? [];
  if (id === undefined) throw new TiroError("That is not the path of a rollout. Give the thread's `path`.");
  return id;
}

export function recordGitHead({ id, cwd, path }: ThreadInfo, homes: Homes): void {
  const head = path === null ? undefined : readGitHead(cwd);
  if (head) gitRecords(homes.tiro).set(id, head);
}
