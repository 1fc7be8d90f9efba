import type { CatalogEntry } from "./catalog.ts";

export const DEFAULT_SLUG = "gpt-6.3-astra";

const OPENAI: Omit<CatalogEntry, "slug"> = {
  dialect: "full",
  reasoningForms: ["encrypted"],
  contextWindow: 272_000,
  toolOutputTokenLimit: 10_000,
  freeformTools: true,
  acceptsImages: true,
  takesVerbosity: true,
  verbosity: "low",
  reasoningEffort: "medium",
  ultraEffort: "xhigh",
  reasoningSummary: "none",
};
const CODE_MODE = { ...OPENAI, needsCodeMode: true, responsesLite: true };
const UP_TO_MAX = { ...CODE_MODE, ultraEffort: "max" };

export const BUNDLED_MODELS: readonly CatalogEntry[] = [
  { ...CODE_MODE, slug: DEFAULT_SLUG, reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.2-sol", contextWindow: 500_000, reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.2-astra", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6-astra", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.1-sol", contextWindow: 500_000, reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.1-terra", contextWindow: 500_000, reasoningEffort: "low" },
  { ...UP_TO_MAX, slug: "gpt-6-sol" },
  { ...UP_TO_MAX, slug: "gpt-6-luna" },
  { ...UP_TO_MAX, slug: "gpt-5.6-sol", reasoningEffort: "low" },
  { ...UP_TO_MAX, slug: "gpt-5.6-terra" },
  { ...UP_TO_MAX, slug: "gpt-5.6-luna" },
  { ...OPENAI, slug: "gpt-5.5", nativeToolSearch: true },
  { ...UP_TO_MAX, slug: "gpt-daybreak-blue-latest", reasoningEffort: "low" },
  { ...UP_TO_MAX, slug: "gpt-daybreak-red-latest", contextWindow: 372_000, verbosity: "high" },
  { ...UP_TO_MAX, slug: "codex-auto-review" },
];
