// Listing and searching the stored threads.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { ThreadFilter, ThreadPage, ThreadSummary } from "../../../protocol/stored-threads.ts";
import { Projects } from "../../../store/details/projects.ts";
import { ReadStates } from "../../../store/details/read-states.ts";
import { Sections } from "../../../store/details/sections.ts";
import { type Follower, listThreads } from "../../../store/list-threads.ts";
import { agentsOf } from "../../../store/manage-threads.ts";
import { snippetOf, wordsOf } from "../../../store/search.ts";
import { codexThread } from "../codex/thread.ts";
import { cancellable } from "./cancellable.ts";
import { type Call, type Methods, maybeFlag, maybeText, maybeTexts, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";

const PAGE_SIZE = 25;

const ListingSchema = v.object({
  ...Paged.entries,
  sortKey: maybeText,
  sortDirection: v.nullish(v.picklist(["asc", "desc"])),
  cwd: v.nullish(v.union([v.string(), v.array(v.string())])),
  archived: maybeFlag,
  searchTerm: maybeText,
  modelProviders: maybeTexts,
  sourceKinds: maybeTexts,
  includedThreadIds: maybeTexts,
  excludedThreadIds: maybeTexts,
  /** Null asks for the threads that are in no section. */
  sectionId: maybeText,
  /** Likewise. */
  projectId: maybeText,
  attachedToThreadId: maybeText,
  parentThreadId: maybeText,
  ancestorThreadId: maybeText,
});

type Listing = v.InferOutput<typeof ListingSchema>;

export const THREAD_LIST_METHODS: Methods = {
  "thread/list": method(ListingSchema, async (params, call) => {
    const { threads, nextCursor } = await list(params, filterOf(params, call), call);
    const states = new ReadStates(call.homes.tiro);
    return {
      data: threads.map((summary) => codexThread(summary, call)),
      readStates: Object.fromEntries(threads.map(({ id }) => [id, states.of(id)])),
      nextCursor,
      backwardsCursor: null,
    };
  }),

  ...searchMethods("thread/search", false),
  ...searchMethods("thread/search/stream", true),
};

function searchMethods(name: string, isStreamed: boolean): Methods {
  return cancellable(name, ListingSchema, async (params, call, signal) => {
    const { connection, requestId } = call;
    const words = wordsOf(params.searchTerm ?? "");
    const result = (summary: ThreadSummary): object => {
      const snippet = words.length > 0 ? snippetOf(summary.path, call.homes, words) : undefined;
      return { thread: codexThread(summary, call), snippet: snippet ?? summary.preview };
    };
    const onFound = (summary: ThreadSummary): void => {
      if (isStreamed) connection.notify("thread/search/partial", { requestId, data: [result(summary)] });
    };
    const filter = { ...filterOf(params, call), searchesContent: true };
    const { threads, nextCursor } = await list(params, filter, call, { signal, onFound });
    return { data: threads.map(result), nextCursor, backwardsCursor: null };
  });
}

async function list(
  params: Listing,
  filter: ThreadFilter,
  { homes }: Call,
  follower?: Follower,
): Promise<ThreadPage> {
  if (params.sortKey !== "section_position") return listThreads(homes, filter, follower);
  if (!params.sectionId) throw new TiroError("Sorting by section_position needs a sectionId.");

  const order = new Sections(homes.tiro).threadsIn(params.sectionId);
  if (params.sortDirection === "desc") order.reverse();
  const all = await listThreads(homes, { ...filter, cursor: undefined, limit: order.length + 1 }, follower);
  const sorted = all.threads.toSorted((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
  const { data, nextCursor } = pageOf(sorted, ({ id }) => id, params, PAGE_SIZE);
  return { threads: data, nextCursor };
}

/** For folders, providers and sources, an empty list stands for no filter. */
function filterOf(params: Listing, { homes }: Call): ThreadFilter {
  const some = (all: string[] | null | undefined): string[] | undefined => (all?.length ? all : undefined);
  const { parentThreadId, ancestorThreadId } = params;
  const withAgents = (id: string): string[] => [id, ...agentsOf(homes, id).flatMap(withAgents)];
  const parentIds = ancestorThreadId ? withAgents(ancestorThreadId) : some([parentThreadId ?? []].flat());
  return {
    ...idFilter(params, homes.tiro),
    parentIds,
    cwds: some([params.cwd ?? []].flat()),
    archived: params.archived ?? undefined,
    search: params.searchTerm || undefined,
    modelProviders: some(params.modelProviders),
    // Codex has several kinds of source for what are all sub-agents here.
    sources: parentIds ? undefined : some(params.sourceKinds),
    sortBy: (params.sortKey ?? "created_at") === "created_at" ? "createdAt" : "updatedAt",
    oldestFirst: params.sortDirection === "asc",
    limit: params.limit || PAGE_SIZE,
    cursor: params.cursor ?? undefined,
  };
}

function idFilter(params: Listing, home: string): Pick<ThreadFilter, "ids" | "excludedIds"> {
  // No thread is attached to another.
  if (params.attachedToThreadId) return { ids: [] };
  const { sectionId, projectId } = params;
  const [sections, projects] = [new Sections(home), new Projects(home)];
  const [first, ...others] = [
    params.includedThreadIds,
    typeof sectionId === "string" && sections.threadsIn(sectionId),
    typeof projectId === "string" && projects.threadsIn(projectId),
  ].filter((ids) => Array.isArray(ids));
  const excludedIds = [
    ...(params.excludedThreadIds ?? []),
    ...(sectionId === null ? sections.list().flatMap(({ id }) => sections.threadsIn(id)) : []),
    ...(projectId === null ? projects.threadsIn() : []),
  ];
  return { ids: first?.filter((id) => others.every((ids) => ids.includes(id))), excludedIds };
}
