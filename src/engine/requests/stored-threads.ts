import * as v from "valibot";
import type { Homes } from "../../config/config.ts";
import { ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { ThreadQuery } from "../../protocol/requests.ts";
import type { StoredThread, StoredThreadRequests, ThreadSummary } from "../../protocol/stored-threads.ts";
import { findThread } from "../../store/find-thread.ts";
import type { RequestContext } from "../host.ts";

const texts = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());
const About = v.object({ query: ThreadQuerySchema });
const Filter = v.object({
  cwds: texts,
  archived: flag,
  search: v.optional(v.string()),
  searchesContent: flag,
  modelProviders: texts,
  sources: texts,
  ids: texts,
  excludedIds: texts,
  parentIds: texts,
  sortBy: v.optional(v.picklist(["updatedAt", "createdAt"])),
  oldestFirst: flag,
  limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  cursor: v.optional(v.string()),
});

const listing = () => import("../../store/list-threads.ts");
const managing = () => import("../../store/manage-threads.ts");

async function read(homes: Homes, query: ThreadQuery): Promise<StoredThread> {
  const { readThread } = await import("../../store/read-thread.ts");
  return readThread(homes, await findThread(homes, query));
}

/** With those that were rewound. */
async function turnIdsOf(homes: Homes, query: ThreadQuery): Promise<string[]> {
  const { readTimeline } = await import("../../store/timeline.ts");
  const { parts } = await readTimeline(homes, await findThread(homes, query));
  return parts.flatMap(({ turn }) => turn?.id ?? []);
}

export const storedThreadHandlers: Handlers<StoredThreadRequests, RequestContext> = {
  listThreads: {
    params: Filter,
    run: async (filter, { homes }) => (await listing()).listThreads(homes, filter),
  },
  describeThread: {
    params: About,
    run: async ({ query }, { homes }) =>
      (await listing()).describeThread(homes, await findThread(homes, query)),
  },
  readThread: { params: About, run: ({ query }, { homes }) => read(homes, query) },
  readTimeline: {
    params: About,
    async run({ query }, { homes }) {
      const { readTimeline } = await import("../../store/timeline.ts");
      return readTimeline(homes, await findThread(homes, query));
    },
  },
  exportThread: {
    params: About,
    async run({ query }, { homes }) {
      const { toMarkdown } = await import("../../store/markdown.ts");
      const thread = await read(homes, query);
      return { markdown: toMarkdown(thread), warnings: thread.warnings };
    },
  },
  nameThread: {
    params: v.object({ ...About.entries, name: v.string() }),
    run: async ({ query, name }, { homes }) => (await managing()).nameThread(homes, query, name),
  },
  archiveThread: {
    params: About,
    run: async ({ query }, { homes }) => (await managing()).archiveThread(homes, query),
  },
  unarchiveThread: {
    params: About,
    run: async ({ query }, { homes }) => (await managing()).unarchiveThread(homes, query),
  },
  deleteThread: {
    params: About,
    run: ({ query }, context) => deleteWithAgents(query, context),
  },
};

async function deleteWithAgents(query: ThreadQuery, context: RequestContext): Promise<ThreadSummary> {
  const { homes, forgetTurns } = context;
  const { deleteThread, agentsOf } = await managing();
  // A thread that cannot be read can still be deleted.
  const turnIds = await turnIdsOf(homes, query).catch(() => []);
  const deleted = await deleteThread(homes, query);
  await forgetTurns?.(homes.tiro, turnIds);
  for (const idOrName of agentsOf(homes, deleted.id))
    await deleteWithAgents({ type: "named", idOrName }, context);
  return deleted;
}
