// The requests about stored threads. None needs a working config, and those that only read take no lock.
import type { TaskKind, TurnError } from "./events.ts";
import type { Item } from "./items.ts";
import type { ThreadQuery, Timeline, TurnDecisions } from "./requests.ts";
import type { TokenUsage } from "./usage.ts";

/** Times are in milliseconds since 1970. */
export interface ThreadSummary {
  readonly id: string;
  readonly name: string | null;
  /** The start of the user's first request. */
  readonly preview: string;
  readonly cwd: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly modelProvider: string | null;
  /** The front end that started it, such as `exec`. */
  readonly source: string;
  readonly version: string | null;
  readonly forkedFromId: string | null;
  /** Set for a sub-agent. */
  readonly parentThreadId: string | null;
  readonly path: string;
  readonly isArchived: boolean;
  /** False for a thread that is only in Codex's home. */
  readonly isOwn: boolean;
}

export interface StoredTurn {
  readonly id: string;
  readonly task: TaskKind;
  /** A turn with no recorded end is `inProgress` while its thread is open, and else `interrupted`. */
  readonly status: "inProgress" | "completed" | "interrupted" | "failed";
  readonly error: TurnError | null;
  readonly startedAt: number | null;
  readonly completedAt: number | null;
  /** The finished items, with the ids that they had when they ran. */
  readonly items: readonly Item[];
}

export interface StoredThread {
  readonly summary: ThreadSummary;
  /** Oldest first, without those that were rewound. */
  readonly turns: readonly StoredTurn[];
  /** Of the last turn. */
  readonly model: string | null;
  readonly usage: TokenUsage;
  readonly warnings: readonly string[];
}

export interface ThreadFilter {
  readonly cwds?: readonly string[];
  /** Lists the archived threads instead. */
  readonly archived?: boolean;
  /** Words that must all be in the name or the first request; with `searchesContent`, in any message. */
  readonly search?: string;
  readonly searchesContent?: boolean;
  readonly modelProviders?: readonly string[];
  readonly sources?: readonly string[];
  /** Only these threads. An empty list matches none. */
  readonly ids?: readonly string[];
  readonly excludedIds?: readonly string[];
  /** Lists the sub-agents of these threads instead. */
  readonly parentIds?: readonly string[];
  /** The default is `updatedAt`, newest first. */
  readonly sortBy?: "updatedAt" | "createdAt";
  readonly oldestFirst?: boolean;
  /** The default is 25. */
  readonly limit?: number;
  readonly cursor?: string;
}

export interface ThreadPage {
  readonly threads: readonly ThreadSummary[];
  readonly nextCursor: string | null;
}

export interface TimelinePart extends TurnDecisions {
  /** A rewound turn keeps the number that it had, which a later turn may have too. */
  readonly isRewound?: true;
}

export interface StoredTimeline extends Timeline {
  readonly parts: readonly TimelinePart[];
}

interface About {
  readonly query: ThreadQuery;
}

export interface StoredThreadRequests {
  /** Leaves out sub-agents, and threads in which nothing was said. */
  listThreads: { params: ThreadFilter; result: ThreadPage };
  /** Reads only the start of the thread. */
  describeThread: { params: About; result: ThreadSummary };
  readThread: { params: About; result: StoredThread };
  readTimeline: { params: About; result: StoredTimeline };
  exportThread: {
    params: About;
    result: { readonly markdown: string; readonly warnings: readonly string[] };
  };
  /** It works while the thread is open. */
  nameThread: { params: About & { readonly name: string }; result: ThreadSummary };
  /** These three are refused while the thread is open. */
  archiveThread: { params: About; result: ThreadSummary };
  unarchiveThread: { params: About; result: ThreadSummary };
  deleteThread: { params: About; result: ThreadSummary };
}
