// How servers differ from the Chat Completions and Anthropic Messages APIs as their makers describe them.
import { httpUrl } from "../base/urls.ts";
import type { WireSettings } from "./wire.ts";

interface Symptom {
  /** What a server says when a request ignores the quirk. */
  readonly words: RegExp;
  /** Completes the sentence "The server …". */
  readonly lesson: string;
  /** The user would miss what is given up, and so is warned. */
  readonly isLoss?: true;
}

/** Tried in this order. One that would leave the request as it is does not count. */
const SYMPTOMS = {
  needsThoughtSignature: {
    words: /missing.{0,20}thought.?signature/i,
    lesson: "wants a signature on every call, so calls that have none get a placeholder",
  },
  needsReasoningOnCalls: {
    words: /reasoning_content.{0,60}(passed back|is missing)|missing.{0,10}reasoning_content/i,
    lesson: "wants reasoning with every call, so calls that have none get an empty one",
  },
  refusesReasoning: {
    words: /^(?!.*(passed back|missing)).*\breasoning(_content|_details)?\b(?!.effort)/is,
    lesson: "refuses past reasoning, so none is sent back",
  },
  refusesStreamOptions: {
    words: /stream_options|include_usage/,
    lesson: "refuses stream_options, so usage that it does not report is estimated",
  },
  refusesCacheMarks: {
    words: /cache_control/,
    lesson: "refuses cache_control, so prompts are not cached",
    isLoss: true,
  },
  refusesServiceTier: {
    words: /service.tier/i,
    lesson: "refuses the service tier, so none is asked for",
    isLoss: true,
  },
  refusesWebSearch: {
    words: /web.search/i,
    lesson: "refuses web search, so the model goes without it",
    isLoss: true,
  },
  refusesVerbosity: { words: /verbosity/, lesson: "refuses the verbosity setting, so none is sent" },
  needsThinkingBudget: {
    words: /adaptive/i,
    lesson: "has no adaptive thinking, so the effort is sent as a budget of tokens",
  },
  refusesEffort: {
    words: /effort|output_config(?!\.format)/i,
    lesson: "refuses the reasoning effort, so none is sent",
    isLoss: true,
  },
  refusesThinking: {
    words: /thinking/i,
    lesson: "refuses the thinking setting, so none is sent",
    isLoss: true,
  },
  refusesStrict: { words: /\bstrict\b/, lesson: "refuses strict output, so the schema goes without it" },
  refusesSchema: {
    words: /response_format|json_schema|output.(config|format)|structured output/i,
    lesson: "refuses the output schema, so the model is only asked to follow it",
    isLoss: true,
  },
} as const satisfies Record<string, Symptom>;

/** The last three cause no error, so they cannot be learnt. */
export type Quirk = keyof typeof SYMPTOMS | "enforcesSchema" | "needsCacheMark" | "losesImagesInResults";
export type Quirks = ReadonlySet<Quirk>;

interface Row {
  /** A provider of any name at `host` is the same server. With neither, the row is for every provider. */
  readonly provider?: string;
  readonly host?: string;
  readonly model?: RegExp;
  readonly quirks: readonly Quirk[];
}

const GEMINI = { provider: "gemini", host: "generativelanguage.googleapis.com" };
const OPENROUTER = { provider: "openrouter", host: "openrouter.ai" };

const KNOWN: readonly Row[] = [
  { provider: "anthropic", host: "api.anthropic.com", quirks: ["enforcesSchema"] },
  { model: /claude-(3|[a-z]+-4(-[015])?([-@]\d{8}|$))/, quirks: ["needsThinkingBudget"] },
  { ...GEMINI, quirks: ["needsThoughtSignature", "refusesVerbosity"] },
  { ...OPENROUTER, model: /^google\/gemini/, quirks: ["needsThoughtSignature"] },
  { ...OPENROUTER, model: /^anthropic\//, quirks: ["needsCacheMark"] },
  { provider: "deepseek", host: "api.deepseek.com", quirks: ["needsReasoningOnCalls", "refusesSchema"] },
  { host: "api.moonshot.ai", quirks: ["needsReasoningOnCalls"] },
  { host: "api.mistral.ai", quirks: ["refusesStreamOptions"] },
  { provider: "llamacpp", quirks: ["losesImagesInResults"] },
  { provider: "lmstudio", quirks: ["losesImagesInResults"] },
  { provider: "ollama", quirks: ["losesImagesInResults"] },
];

export function knownQuirks(settings: WireSettings): Quirks {
  const rows = KNOWN.filter((row) => isServer(row, settings) && (row.model?.test(settings.slug) ?? true));
  return new Set(rows.flatMap((row) => row.quirks));
}

/** OpenRouter has a form of its own for what the providers behind it need. */
export function isOpenRouter(settings: WireSettings): boolean {
  return isServer(OPENROUTER, settings);
}

function isServer(row: Pick<Row, "provider" | "host">, { provider }: WireSettings): boolean {
  if (row.provider === undefined && row.host === undefined) return true;
  return row.provider === provider.id || row.host === (httpUrl(provider.baseUrl)?.hostname ?? "");
}

/** The quirks that could explain a refusal. */
export function quirksNamedIn(serverWords: string): (Symptom & { readonly quirk: Quirk })[] {
  const quirks = Object.keys(SYMPTOMS) as (keyof typeof SYMPTOMS)[];
  return quirks
    .map((quirk) => ({ quirk, ...SYMPTOMS[quirk] }))
    .filter(({ words }) => words.test(serverWords));
}
