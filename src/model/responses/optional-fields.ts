// What a request can do without, and how a server says that it must.
import type { ModelRequest } from "../model.ts";
import type { WireSettings } from "../wire.ts";

interface Symptom {
  readonly words: RegExp;
  /** The user would miss it, and so is warned. */
  readonly isLoss?: true;
}

const NO_REASONING =
  /(?<![\w.]|type )['"`]reasoning['"`]|(^|\s)reasoning$|not support (thinking|reasoning)\b(?!.summar)/i;
/** Weakest first. */
const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const LISTED_VALUES = /(?:supported values|one of|should be|expected)(.*)/is;

/** Tried in this order. */
const SYMPTOMS = {
  "reasoning.summary": { words: /reasoning[._ ]summar/i },
  "reasoning.context": { words: /reasoning\.context|all_turns/ },
  "reasoning.effort": { words: /(\b|_)effort\b/i, isLoss: true },
  reasoning: { words: NO_REASONING, isLoss: true },
  "text.verbosity": { words: /verbosity/i },
  service_tier: { words: /service.tier/i, isLoss: true },
  prompt_cache_key: { words: /prompt.cache.key/i },
  parallel_tool_calls: { words: /parallel.tool.calls/i },
  tool_choice: { words: /tool_choice/ },
  include: { words: /['"`]include['"`]|\binclude(\[\d+\])?$|encrypted.content.*not supported/is },
  web_search: {
    words: /web.search(?!_call)|(external|indexed)_web_access|search_content_types/i,
    isLoss: true,
  },
} as const satisfies Record<string, Symptom>;

export type OptionalField = keyof typeof SYMPTOMS;

export interface Concession {
  readonly field: OptionalField;
  /** Completes the sentence "The server …". */
  readonly lesson: string;
  readonly isLoss: boolean;
}

/** Remembers what one server has refused. */
export class OptionalFields {
  readonly #settings: WireSettings;
  readonly #refused = new Set<OptionalField>();
  #nearestEffort: string | undefined;

  constructor(settings: WireSettings) {
    this.#settings = settings;
  }

  /** The value of each that the request carries. The others are undefined. */
  valuesFor({ threadId, errand, tools }: ModelRequest) {
    const { reasoningEffort, reasoningSummary, verbosity, serviceTier, responsesLite, reasoningForms } =
      this.#settings;
    const unless = <const Value>(field: OptionalField, value: Value) =>
      this.#refused.has(field) ? undefined : value;
    const choosesTools = responsesLite || tools.length > 0;
    const effort = unless("reasoning.effort", this.#nearestEffort ?? reasoningEffort);
    const summary = unless("reasoning.summary", reasoningSummary);
    const context = unless("reasoning.context", responsesLite ? "all_turns" : undefined);
    const reasoning = unless(
      "reasoning",
      effort || summary || context ? { effort, summary, context } : undefined,
    );
    return {
      reasoning,
      "reasoning.effort": reasoning?.effort,
      "reasoning.summary": reasoning?.summary,
      "reasoning.context": reasoning?.context,
      "text.verbosity": unless("text.verbosity", verbosity),
      service_tier: unless("service_tier", serviceTier),
      prompt_cache_key: unless("prompt_cache_key", errand?.rootThreadId ?? threadId),
      parallel_tool_calls: unless("parallel_tool_calls", choosesTools ? !responsesLite : undefined),
      tool_choice: unless("tool_choice", choosesTools ? "auto" : undefined),
      include: unless(
        "include",
        reasoningForms.includes("encrypted") ? "reasoning.encrypted_content" : undefined,
      ),
      web_search: unless(
        "web_search",
        tools.find(({ kind }) => kind === "webSearch"),
      ),
    } satisfies Record<OptionalField, unknown>;
  }

  /** Undefined if the words name nothing that the request carries. */
  giveUp(serverWords: string, request: ModelRequest): Concession | undefined {
    const values = this.valuesFor(request);
    const fields = Object.keys(SYMPTOMS) as OptionalField[];
    const field = fields.find((name) => values[name] !== undefined && SYMPTOMS[name].words.test(serverWords));
    if (!field) return undefined;

    if (field === "reasoning.effort" && this.#nearestEffort === undefined) {
      this.#nearestEffort = nearestEffort(values[field] ?? "", serverWords);
      const lesson = `refuses the reasoning effort "${values[field]}", so "${this.#nearestEffort}" is sent`;
      if (this.#nearestEffort) return { field, lesson, isLoss: true };
    }
    this.#refused.add(field);
    return {
      field,
      lesson: `refuses ${field}, so requests go without it`,
      isLoss: "isLoss" in SYMPTOMS[field],
    };
  }
}

/** Of the efforts that the server lists: the next weaker one, or else its weakest. */
function nearestEffort(asked: string, serverWords: string): string | undefined {
  const listed = LISTED_VALUES.exec(serverWords)?.[1]?.split(/\W+/) ?? [];
  const rank = EFFORTS.indexOf(asked);
  if (rank === -1) return undefined;
  const offered = EFFORTS.filter((effort) => effort !== asked && listed.includes(effort));
  return offered.findLast((effort) => EFFORTS.indexOf(effort) < rank) ?? offered[0];
}
