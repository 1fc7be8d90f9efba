import type { CatalogEntry } from "./catalog.ts";

export const DEFAULT_SLUG = "gpt-5.5";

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
  reasoningSummary: "none",
};
const CODE_MODE = { ...OPENAI, needsCodeMode: true, responsesLite: true };

export const BUNDLED_MODELS: readonly CatalogEntry[] = [
  { ...OPENAI, slug: DEFAULT_SLUG },
  { ...CODE_MODE, slug: "gpt-6.3-astra", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.2-sol", contextWindow: 500_000, reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.2-astra", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6-astra", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.1-sol", contextWindow: 500_000, reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6.1-terra", contextWindow: 500_000, reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-6-sol" },
  { ...CODE_MODE, slug: "gpt-6-luna" },
  { ...CODE_MODE, slug: "gpt-5.6-sol", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-5.6-terra" },
  { ...CODE_MODE, slug: "gpt-5.6-luna" },
  { ...CODE_MODE, slug: "gpt-daybreak-blue-latest", reasoningEffort: "low" },
  { ...CODE_MODE, slug: "gpt-daybreak-red-latest", contextWindow: 372_000, verbosity: "high" },
  { ...CODE_MODE, slug: "codex-auto-review" },
];
