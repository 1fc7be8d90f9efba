import { AUDIO_FORMATS } from "../../base/audio.ts";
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
const CODE_MODE = { ...OPENAI, needsCodeMode: true, responsesLite: true, compactionHash: "3000" };
const UP_TO_MAX = { ...CODE_MODE, ultraEffort: "max" };
const GUIDED = { wantsGuides: { apps: true } };
const DAYBREAK = { ...UP_TO_MAX, isHidden: true, serviceTiers: [], review: { isCyber: true } };
const GPT_6 = { ...CODE_MODE, extraTools: ["clock", "request_user_input_async"] };
const GPT_6_2 = { ...GPT_6, extraTools: [...GPT_6.extraTools, "send_message_to_user_async"] };

export const BUNDLED_MODELS: readonly CatalogEntry[] = [
  { ...GPT_6_2, slug: DEFAULT_SLUG, reasoningEffort: "low", audioFormats: AUDIO_FORMATS },
  { ...GPT_6_2, slug: "gpt-6.2-sol", contextWindow: 500_000, reasoningEffort: "low" },
  { ...GPT_6_2, slug: "gpt-6.2-astra", reasoningEffort: "low" },
  { ...GPT_6, slug: "gpt-6-astra", reasoningEffort: "low" },
  { ...GPT_6, slug: "gpt-6.1-sol", contextWindow: 500_000, reasoningEffort: "low" },
  { ...GPT_6, slug: "gpt-6.1-terra", contextWindow: 500_000, reasoningEffort: "low" },
  { ...GPT_6, slug: "gpt-6-sol", ultraEffort: "max" },
  { ...GPT_6, slug: "gpt-6-luna", ultraEffort: "max" },
  { ...UP_TO_MAX, ...GUIDED, slug: "gpt-5.6-sol", reasoningEffort: "low" },
  { ...UP_TO_MAX, ...GUIDED, slug: "gpt-5.6-terra" },
  { ...UP_TO_MAX, ...GUIDED, slug: "gpt-5.6-luna", agentTools: "v1" },
  {
    ...OPENAI,
    ...GUIDED,
    slug: "gpt-5.5",
    compactionHash: "2911",
    nativeToolSearch: true,
    searchesImages: true,
  },
  { ...DAYBREAK, ...GUIDED, slug: "gpt-daybreak-blue-latest", reasoningEffort: "low" },
  { ...DAYBREAK, slug: "gpt-daybreak-red-latest", contextWindow: 372_000, verbosity: "high" },
  { ...UP_TO_MAX, slug: "codex-auto-review", agentTools: "v1", isHidden: true },
];
