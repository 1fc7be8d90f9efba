import type { Senses } from "../media.ts";

/** What shapes a model's requests. */
export interface ModelTraits extends Senses {
  /**
   * `full` is the Responses API as OpenAI serves it. `plain` is the part of it that also works on servers
   * which turn a request into a chat template, as llama.cpp does.
   */
  readonly dialect: "full" | "plain";
  /** The forms of its past reasoning that the server takes back. */
  readonly reasoningForms: readonly ("encrypted" | "text")[];
  /** Takes its tools as a history item, in namespaces. */
  readonly responsesLite?: boolean;
  /** Has the `tool_search` of the Responses API. */
  readonly nativeToolSearch?: boolean;
  /** Its hosted search finds images too. */
  readonly searchesImages?: boolean;
  /** The longest answer that it can give. */
  readonly maxOutputTokens?: number;
  readonly freeformTools: boolean;
  readonly takesVerbosity: boolean;
  readonly verbosity?: string;
  readonly reasoningEffort?: string;
  readonly reasoningSummary?: string;
}

/** A catalog's own words on the sandbox and on approvals, by the catalog's names. An empty one says nothing. */
export interface PermissionTexts {
  readonly sandbox?: Readonly<
    Partial<Record<"read_only" | "workspace_write" | "danger_full_access", string>>
  >;
  readonly approvals?: Readonly<
    Partial<Record<"on_request" | "on_request_auto_review" | "never" | "unless_trusted", string>>
  >;
}

export interface CatalogEntry extends ModelTraits {
  readonly slug: string;
  readonly contextWindow?: number;
  /** The most that `model_context_window` can make of it. */
  readonly maxContextWindow?: number;
  /** How much of the window a prompt may fill. */
  readonly usablePercent?: number;
  /** Stands in for `model_auto_compact_token_limit`. */
  readonly compactionTokenLimit?: number;
  /** Undefined where the catalog does not say which it has. */
  readonly serviceTiers?: readonly string[];
  /** The tools for sub-agents that it was trained on. */
  readonly agentTools?: "v1" | "v2" | "disabled";
  readonly toolOutputTokenLimit?: number;
  /** The effort that stands for `ultra`, which no server takes. */
  readonly ultraEffort?: string;
  readonly needsCodeMode?: boolean;
  /** The optional tools that it was trained on, by the names of `experimental_supported_tools`. */
  readonly extraTools?: readonly string[];
  readonly instructions?: string;
  /** It can be named, but is in no list and is never the default. */
  readonly isHidden?: boolean;
  /** Models of one provider that have the same can read each other's compaction items. */
  readonly compactionHash?: string;
  readonly modeTexts?: Readonly<Partial<Record<"default" | "plan", string>>>;
  readonly permissionTexts?: PermissionTexts;
  /** Whether it should be told how to use these. Undefined where the catalog does not say. */
  readonly wantsGuides?: Readonly<Partial<Record<"apps" | "plugins", boolean>>>;
  /** How the automatic reviewer treats this model's actions. */
  readonly review?: {
    /** One denial ends its turn. */
    readonly isCyber?: boolean;
    /** The reviewer's model, where the config names none. */
    readonly model?: string;
    /** A mode for each kind of action, by the names of the catalog's `guardian` table. */
    readonly modes?: Readonly<Record<string, unknown>>;
  };
}

export const PLAIN_TRAITS: ModelTraits = {
  dialect: "plain",
  reasoningForms: ["text"],
  freeformTools: false,
  acceptsImages: false,
  takesVerbosity: false,
};

/**
 * The longest slug that starts `name`; failing that, the same without one `namespace/` or Bedrock's `openai.`.
 * Ties go to the first.
 */
export function findEntry(catalog: readonly CatalogEntry[], name: string): CatalogEntry | undefined {
  const longestFirst = catalog.toSorted((a, b) => b.slug.length - a.slug.length);
  const match = (text: string) => longestFirst.find((entry) => text.startsWith(entry.slug));
  return match(name) ?? match(name.replace(/^([^/]*\/|(\w+\.)?openai\.)/, ""));
}

export function defaultEntry(catalog: readonly CatalogEntry[]): CatalogEntry | undefined {
  return catalog.find(({ isHidden }) => !isHidden) ?? catalog[0];
}
