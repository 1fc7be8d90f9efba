// The Model port. It hides the wire: nothing above this folder knows which API a provider speaks.
import { TiroError } from "../base/errors.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { CallEntry, HistoryEntry } from "../protocol/history.ts";
import type { TokenUsage } from "../protocol/usage.ts";
import type { CatalogEntry } from "./catalog/catalog.ts";
import type { Senses } from "./media.ts";

export type JsonSchema = Readonly<Record<string, unknown>>;

interface Described {
  readonly name: string;
  readonly description: string;
}

interface Groupable extends Described {
  /** A wire with no namespaces declares it under `flatToolName`. Its calls have the namespace on every wire. */
  readonly namespace?: Described;
}

export interface FunctionSpec extends Groupable {
  readonly kind: "function";
  readonly parameters: JsonSchema;
}

/** Takes raw text that follows a Lark grammar. Offered only where `ModelInfo.freeformTools` is set. */
interface FreeformSpec extends Groupable {
  readonly kind: "freeform";
  readonly grammar: string;
}

/** Finds deferred tools. It is native where `ModelInfo.nativeToolSearch` is set, and a function elsewhere. */
interface ToolSearchSpec extends Described {
  readonly kind: "toolSearch";
  readonly name: "tool_search";
  readonly parameters: JsonSchema;
}

export type WebAccess = "cached" | "indexed" | "live";

export interface WebSearchOptions {
  readonly access: WebAccess;
  readonly contextSize?: "low" | "medium" | "high";
  readonly allowedDomains?: readonly string[];
  readonly location?: Readonly<Partial<Record<"country" | "region" | "city" | "timezone", string>>>;
}

/** The provider runs it, and each search comes back as an opaque `web_search_call`. See `ModelInfo.hostedSearch`. */
export interface WebSearchSpec extends Described, WebSearchOptions {
  readonly kind: "webSearch";
}

/** A tool whose calls Tiro runs. */
export type CallableSpec = FunctionSpec | FreeformSpec | ToolSearchSpec;
export type ToolSpec = CallableSpec | WebSearchSpec;

type FromCatalog = Pick<
  CatalogEntry,
  | "agentTools"
  | "compactionTokenLimit"
  | "extraTools"
  | "modeTexts"
  | "permissionTexts"
  | "usablePercent"
  | "wantsGuides"
>;

/** What the engine needs to know of a model as it is served: catalog, wire and config combined. */
export interface ModelInfo extends Senses, FromCatalog {
  readonly slug: string;
  readonly contextWindow: number;
  /** Set when nothing told Tiro the window's size. */
  readonly isWindowGuessed?: boolean;
  /** The most tokens of one tool result that the model is shown. */
  readonly toolOutputTokenLimit: number;
  readonly freeformTools: boolean;
  /** It calls tools from JavaScript cells, not directly. */
  readonly codeMode: boolean;
  /** It was trained on `apply_patch`, and needs no other tool to edit with. */
  readonly knowsApplyPatch: boolean;
  /** It can call the tools that a `toolSearch` finds without their being declared, so the prompt stays cached. */
  readonly nativeToolSearch?: boolean;
  /** The kinds of hosted web search that its requests can ask for. The provider may still have none. */
  readonly hostedSearch?: readonly WebAccess[];
  /** The effort that requests carry, if any. */
  readonly reasoningEffort: string | undefined;
  /** The tier that requests ask for, if any. */
  readonly serviceTier?: string;
  /** The models that its provider is taken to have: the user's own, and with one of the built-in ones, all those. */
  readonly catalog?: readonly CatalogEntry[];
  /** Base instructions that the user's own catalog gives this model. */
  readonly instructions: string | undefined;
}

/** What a request serves, if not the user's own thread. A server may route, cache and bill by it. */
export interface Errand {
  readonly kind: "agent" | "review" | "approval" | "memory";
  readonly parentThreadId?: string;
  readonly rootThreadId?: string;
}

export interface ModelRequest {
  /** Also the key of the provider's prompt cache. */
  readonly threadId: string;
  readonly instructions: string;
  /** Entries keep their identity from step to step, so an adapter serialises each only once. */
  readonly history: readonly HistoryEntry[];
  readonly tools: readonly ToolSpec[];
  /** A JSON Schema that the final message must follow. */
  readonly outputSchema?: JsonSchema;
  /** The calls of the failed attempts just before this one, which a server may send again. */
  readonly alreadyRun?: readonly CallEntry[];
  readonly errand?: Errand;
}

/** `itemId` ties deltas to the entry that they build. It is unique within a thread. */
export type ModelEvent =
  | { readonly type: "textDelta"; readonly itemId: string; readonly delta: string }
  | {
      readonly type: "reasoningDelta";
      readonly itemId: string;
      readonly delta: string;
      readonly isRaw?: true;
    }
  /** A finished entry. A call arrives only when it is whole, and may be run at once. */
  | { readonly type: "entry"; readonly itemId: string; readonly entry: HistoryEntry }
  /** Something that the adapter changed, dropped or noticed, for the record and perhaps for the user. */
  | { readonly type: "notice"; readonly ruling: Ruling; readonly warning?: string }
  /** What the response cost. It can precede a failure too. `serviceTier` is the one that the server names. */
  | { readonly type: "usage"; readonly usage: TokenUsage; readonly serviceTier?: string }
  /** The last event. `endTurn` is false when the server asks for another step. */
  | {
      readonly type: "completed";
      readonly endTurn: boolean;
      /** How much is left of the nearest rate limit, if the server says. */
      readonly headroomPercent?: number;
    };

export interface Model {
  readonly info: ModelInfo;
  readonly retryLimits: RetryLimits;
  /**
   * Makes one attempt, and sends again only to replace a token or a field that the server has refused. Ends
   * with `completed`, or throws a `ModelError`, or throws the signal's reason once it aborts.
   */
  stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent>;
  /**
   * Posts JSON to another endpoint of the provider, below its base URL, and gives the answer's JSON. It makes one
   * attempt, and throws as `stream` does. A model with no server has none.
   */
  post?(path: string, body: unknown, signal: AbortSignal): Promise<unknown>;
  /** Prepares the server for a first request that will begin as this one does. It never fails. */
  warmUp?(request: ModelRequest): void;
  /** Closes idle connections. */
  close(): void;
}

export interface RetryLimits {
  /** For a request that got no answer, or a server error. */
  readonly request: number;
  /** For a response that was throttled or broke off. */
  readonly stream: number;
}

export type Failure =
  /** No connection, or a 5xx. With `isOffline`, the server could not be reached at all. */
  | { readonly kind: "unavailable"; readonly retryAfterMs?: number; readonly isOffline?: true }
  | { readonly kind: "throttled"; readonly retryAfterMs?: number }
  /** The stream broke, stalled or ended without finishing. */
  | { readonly kind: "disconnected" }
  /** The response hit the output limit. A call that it cut short was dropped. */
  | { readonly kind: "truncated" }
  | { readonly kind: "filtered" }
  /** The prompt does not fit the context window. */
  | { readonly kind: "overflow" }
  /** Asking again cannot help: a missing or wrong key, a spent quota, a bad request. */
  | { readonly kind: "rejected"; readonly isQuotaSpent?: true };

/** The message is for the user. It never holds a key. */
export class ModelError extends TiroError {
  readonly failure: Failure;
  /** The HTTP status, if the server refused the request. */
  readonly status: number | undefined;

  constructor(failure: Failure, message: string, status?: number) {
    super(message);
    this.failure = failure;
    this.status = status;
  }
}
