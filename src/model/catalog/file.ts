// Reads a model catalog in Codex's format.
import * as v from "valibot";
import { AUDIO_FORMATS } from "../../base/audio.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimitedOrPiped } from "../../base/read-limited.ts";
import { decodeUserText, estimateTokens } from "../../base/text.ts";
import { orIgnored } from "../../config/schema.ts";
import { type CatalogEntry, PLAIN_TRAITS } from "./catalog.ts";

const MaybeText = v.nullish(v.string());
const Size = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
const LooseText = orIgnored(v.string());

const Row = v.object({
  slug: v.pipe(v.string(), v.nonEmpty()),
  priority: v.nullish(v.number(), Number.MAX_SAFE_INTEGER),
  context_window: v.nullish(Size),
  max_context_window: v.nullish(Size),
  effective_context_window_percent: orIgnored(v.pipe(Size, v.maxValue(100))),
  auto_compact_token_limit: orIgnored(Size),
  service_tiers: orIgnored(v.array(v.object({ id: v.string() }))),
  multi_agent_version: orIgnored(v.picklist(["v1", "v2", "disabled"])),
  truncation_policy: v.nullish(v.object({ mode: v.picklist(["tokens", "bytes"]), limit: Size })),
  apply_patch_tool_type: MaybeText,
  input_modalities: v.nullish(v.array(v.string()), ["text", "image"]),
  support_verbosity: v.nullish(v.boolean(), false),
  default_verbosity: MaybeText,
  default_reasoning_level: MaybeText,
  supported_reasoning_levels: v.nullish(v.array(v.object({ effort: v.string() })), []),
  multi_agent_reasoning_effort: MaybeText,
  default_reasoning_summary: MaybeText,
  tool_mode: MaybeText,
  use_responses_lite: v.nullish(v.boolean(), false),
  supports_search_tool: v.nullish(v.boolean(), false),
  experimental_supported_tools: v.nullish(v.array(v.string())),
  visibility: orIgnored(v.string()),
  comp_hash: orIgnored(v.string()),
  include_apps_usage_instructions: orIgnored(v.boolean()),
  include_plugin_usage_instructions: orIgnored(v.boolean()),
  web_search_tool_type: orIgnored(v.string()),
  model_specialty: orIgnored(v.string()),
  auto_review_model_override: orIgnored(v.string()),
  guardian: orIgnored(v.record(v.string(), v.unknown())),
  base_instructions: MaybeText,
  model_messages: v.nullish(
    v.object({
      instructions_template: MaybeText,
      collaboration_modes: orIgnored(v.object({ default: MaybeText, plan: MaybeText })),
      permissions: orIgnored(
        v.object({ read_only: LooseText, workspace_write: LooseText, danger_full_access: LooseText }),
      ),
      approvals: orIgnored(
        v.object({
          on_request: LooseText,
          on_request_auto_review: LooseText,
          never: LooseText,
          unless_trusted: LooseText,
        }),
      ),
    }),
  ),
});
const CatalogFile = v.object({ models: v.array(Row) });

type CatalogRow = v.InferOutput<typeof Row>;

export function readCatalogFile(path: string): CatalogEntry[] {
  try {
    return catalogEntries(JSON.parse(decodeUserText(readLimitedOrPiped(path, MAX_SETTINGS_MIB))));
  } catch (error) {
    throw new TiroError(
      `Cannot use the model catalog ${path}: ${describeError(error)}. Correct it, or unset model_catalog_json.`,
    );
  }
}

/** The entries in order of priority. */
export function catalogEntries(json: unknown): CatalogEntry[] {
  const result = v.safeParse(CatalogFile, json);
  if (!result.success) {
    const [issue] = result.issues;
    throw new TiroError(`${v.getDotPath(issue) ?? "the top level"}: ${issue.message}`);
  }
  return result.output.models.toSorted((a, b) => a.priority - b.priority).map(toEntry);
}

function toEntry(row: CatalogRow): CatalogEntry {
  const policy = row.truncation_policy;
  const entry: CatalogEntry = {
    ...PLAIN_TRAITS,
    ...promptTraits(row),
    slug: row.slug,
    contextWindow: row.context_window ?? row.max_context_window ?? undefined,
    maxContextWindow: row.max_context_window ?? undefined,
    usablePercent: row.effective_context_window_percent,
    compactionTokenLimit: row.auto_compact_token_limit,
    serviceTiers: row.service_tiers?.map(({ id }) => id),
    agentTools: row.multi_agent_version,
    toolOutputTokenLimit: policy?.mode === "bytes" ? estimateTokens(policy.limit) : policy?.limit,
    acceptsImages: row.input_modalities.includes("image"),
    audioFormats: row.input_modalities.includes("audio") ? AUDIO_FORMATS : undefined,
    takesVerbosity: row.support_verbosity,
    verbosity: row.default_verbosity ?? undefined,
    reasoningEffort: row.default_reasoning_level ?? undefined,
    ultraEffort: ultraEffort(row),
    reasoningSummary: row.default_reasoning_summary ?? undefined,
    needsCodeMode: row.tool_mode === "code_mode_only" || row.tool_mode === "code_mode",
    responsesLite: row.use_responses_lite,
    extraTools: row.experimental_supported_tools ?? undefined,
    isHidden: ["hide", "none"].includes(row.visibility?.trim().toLowerCase() ?? ""),
    compactionHash: row.comp_hash,
    searchesImages: row.web_search_tool_type === "text_and_image",
    review: {
      isCyber: row.model_specialty === "cyber",
      model: row.auto_review_model_override || undefined,
      modes: row.guardian,
    },
  };
  if (row.apply_patch_tool_type !== "freeform" && !row.use_responses_lite) return entry;
  // A server that has free-form tools speaks the Responses API natively.
  const nativeToolSearch = row.supports_search_tool && !entry.needsCodeMode;
  return {
    ...entry,
    nativeToolSearch,
    freeformTools: true,
    dialect: "full",
    reasoningForms: ["encrypted", "text"],
  };
}

function promptTraits(
  row: CatalogRow,
): Pick<CatalogEntry, "instructions" | "modeTexts" | "permissionTexts" | "wantsGuides"> {
  const modes = row.model_messages?.collaboration_modes;
  return {
    instructions: row.model_messages?.instructions_template || row.base_instructions || undefined,
    modeTexts: modes && { default: modes.default ?? undefined, plan: modes.plan ?? undefined },
    permissionTexts: { sandbox: row.model_messages?.permissions, approvals: row.model_messages?.approvals },
    wantsGuides: {
      apps: row.include_apps_usage_instructions,
      plugins: row.include_plugin_usage_instructions,
    },
  };
}

function ultraEffort(row: CatalogRow): string | undefined {
  const levels = row.supported_reasoning_levels
    .map(({ effort }) => effort)
    .filter((level) => level !== "ultra");
  const preferred = [row.multi_agent_reasoning_effort ?? "max", "max"];
  return preferred.find((level) => levels.includes(level)) ?? levels.at(-1);
}
