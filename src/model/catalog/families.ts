// What the models of a family share, wherever they are served. The price lists have none of it.

export interface Family {
  readonly names: RegExp;
  /** The price list of its maker, which also has its windows. */
  readonly maker: string;
  readonly acceptsImages: boolean;
  readonly maxOutputTokens?: number;
}

/** The first that matches counts. A limit is the lowest of its row's models. */
const FAMILIES: readonly Family[] = [
  { names: /^claude-3-(haiku|sonnet|opus)/, maker: "anthropic", acceptsImages: true, maxOutputTokens: 4096 },
  { names: /^claude-3[-.]5/, maker: "anthropic", acceptsImages: true, maxOutputTokens: 8192 },
  {
    names: /^claude-opus-4([-.][01]\b|-2025|$)/,
    maker: "anthropic",
    acceptsImages: true,
    maxOutputTokens: 32_000,
  },
  { names: /^claude-/, maker: "anthropic", acceptsImages: true, maxOutputTokens: 64_000 },
  { names: /^gemini-(1|2\.0)/, maker: "gemini", acceptsImages: true, maxOutputTokens: 8192 },
  { names: /^gemini-/, maker: "gemini", acceptsImages: true, maxOutputTokens: 65_536 },
  { names: /^(gpt-3|gpt-4(-\d|$)|o[13]-mini|o1-preview)/, maker: "openai", acceptsImages: false },
  { names: /^gpt-(4|[\d.]+-chat)/, maker: "openai", acceptsImages: true },
  { names: /^gpt-\d/, maker: "openai", acceptsImages: true, maxOutputTokens: 128_000 },
  { names: /^(o\d(-|$)|codex-)/, maker: "openai", acceptsImages: true, maxOutputTokens: 100_000 },
];

/** The name without what a reseller puts before it, as in `openai/gpt-5.5` and `us.anthropic.claude-opus-5`. */
export function makersName(slug: string): string {
  return slug.toLowerCase().replace(/^.*(\/|(openai|anthropic)\.)/, "");
}

export function findFamily(slug: string): Family | undefined {
  const name = makersName(slug);
  return FAMILIES.find(({ names }) => names.test(name));
}

/** OpenAI's open models were trained on `apply_patch` too. */
export function isOpenAiModel(slug: string): boolean {
  return findFamily(slug)?.maker === "openai" || makersName(slug).startsWith("gpt-oss");
}
