// Listing and searching the stored threads.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { ThreadFilter, ThreadPage } from "../../../protocol/stored-threads.ts";
import { Sections } from "../../../store/details/sections.ts";
import { agentsOf } from "../../../store/manage-threads.ts";
import { codexThread } from "../codex/thread.ts";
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
  projectId: maybeText,
  attachedToThreadId: maybeText,
  parentThreadId: maybeText,
  ancestorThreadId: maybeText,
});

type Listing = v.InferOutput<typeof ListingSchema>;

export const THREAD_LIST_METHODS: Methods = {
  "thread/list": method(ListingSchema, async (params, call) => {
    const { threads, nextCursor } = await list(params, filterOf(params, call), call);
    return { data: threads.map((summary) => codexThread(summary, call)), nextCursor, backwardsCursor: null };
  }),

  "thread/search": method(ListingSchema, async (params, call) => {
    const filter = { ...filterOf(params, call), searchesContent: true };
    const { threads, nextCursor } = await list(params, filter, call);
    const data = threads.map((summary) => ({ thread: codexThread(summary, call), snippet: summary.preview }));
    return { data, nextCursor, backwardsCursor: null };
  }),
};

async function list(params: Listing, filter: ThreadFilter, { engine, homes }: Call): Promise<ThreadPage> {
  if (params.sortKey !== "section_position") return engine.request("listThreads", filter);
  if (!params.sectionId) throw new TiroError("Sorting by section_position needs a sectionId.");

  const order = new Sections(homes.tiro).threadsIn(params.sectionId);
  if (params.sortDirection === "desc") order.reverse();
  const all = await engine.request("listThreads", { ...filter, cursor: undefined, limit: order.length + 1 });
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
    ...idFilter(params, new Sections(homes.tiro)),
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

function idFilter(params: Listing, sections: Sections): Pick<ThreadFilter, "ids" | "excludedIds"> {
  // No thread belongs to a project, or is attached to another.
  if (params.projectId || params.attachedToThreadId) return { ids: [] };
  const { sectionId } = params;
  const included = params.includedThreadIds ?? undefined;
  const excludedIds = params.excludedThreadIds ?? [];
  if (sectionId === undefined) return { ids: included, excludedIds };
  if (sectionId !== null)
    return { ids: sections.threadsIn(sectionId).filter((id) => included?.includes(id) ?? true), excludedIds };
  const placed = sections.list().flatMap(({ id }) => sections.threadsIn(id));
  return { ids: included, excludedIds: [...excludedIds, ...placed] };
}
