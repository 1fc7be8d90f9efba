// Whether a thread may search the web, how far, and by which way.
import { join } from "node:path";
import * as v from "valibot";
import type { Config } from "../../config/config.ts";
import { describeKey, readLayer, type Warn } from "../../config/layer.ts";
import { filledText, flag, mapOf, oneOf, readSettings, table, texts } from "../../config/schema.ts";
import { sellerAt } from "../../model/catalog/billing.ts";
import type { ModelInfo, WebSearchOptions } from "../../model/model.ts";

/** Each reaches further than the one before. */
const MODES = ["disabled", "cached", "indexed", "live"] as const;
type Mode = (typeof MODES)[number];

const Options = table(() => ({
  context_size: oneOf(["low", "medium", "high"]),
  allowed_domains: texts,
  location: table(() => ({
    country: filledText,
    region: filledText,
    city: filledText,
    timezone: filledText,
  })),
}));
const Settings = table(() => ({
  web_search: oneOf(MODES),
  // Codex accepts a switch here, from an older version, and ignores it.
  tools: table(() => ({ web_search: v.lazy((input) => (typeof input === "boolean" ? flag : Options)) })),
  features: table(() => ({
    standalone_web_search: flag,
    web_search_cached: flag,
    web_search_request: flag,
    web_search: flag,
  })),
  model_providers: mapOf(table(() => ({ supports_standalone_web_search: flag }))),
}));
const Required = table(() => ({ allowed_web_search_modes: v.array(oneOf(MODES), "a list of modes") }));

type Settings = v.InferOutput<typeof Settings>;
type Way = "hosted" | "standalone";

export function chooseSearch(
  config: Config,
  model: ModelInfo,
  warn: Warn,
): { readonly way: Way; readonly options: WebSearchOptions } | undefined {
  const settings = readSettings(Settings, config.layers);
  const asked = settings.web_search ?? modeOfSwitches(settings);
  const way = asked === "disabled" ? undefined : wayOf(config, model, settings, asked !== undefined);
  if (!way) return undefined;

  const usual = config.sandboxPolicy.type === "dangerFullAccess" ? "live" : "cached";
  const access = allowedMode(asked ?? usual, config, asked ? warn : () => {});
  if (access === "disabled" || (way === "hosted" && !model.hostedSearch?.includes(access))) return undefined;

  const given = settings.tools?.web_search;
  const { context_size, allowed_domains, location } = typeof given === "object" ? given : {};
  const allowedDomains = allowed_domains?.length ? allowed_domains : undefined;
  return { way, options: { access, contextSize: context_size, allowedDomains, location } };
}

/** Before `web_search`, features said the same. */
function modeOfSwitches({ features = {} }: Settings): Mode | undefined {
  if (features.web_search_cached) return "cached";
  return (features.web_search_request ?? features.web_search) ? "live" : undefined;
}

function wayOf(config: Config, model: ModelInfo, settings: Settings, isAskedFor: boolean): Way | undefined {
  const { provider, embedded } = config.model;
  if (embedded) return undefined;
  const maker = sellerAt(provider) ?? provider.kind;
  const isDeclared = settings.model_providers?.[provider.id]?.supports_standalone_web_search;
  const hasStandalone = isDeclared ?? (maker === "openai" && model.codeMode);
  const hasHosted = model.hostedSearch && (isAskedFor || maker === "openai" || maker === "anthropic");

  if (settings.features?.standalone_web_search && (isDeclared ?? maker === "openai")) return "standalone";
  if (hasHosted) return "hosted";
  return hasStandalone ? "standalone" : undefined;
}

/** The furthest that every requirements file allows, and never further than `wanted`. */
function allowedMode(wanted: Mode, { options }: Config, warn: Warn): Mode {
  let modes = MODES.slice(0, MODES.indexOf(wanted) + 1);
  for (const product of ["codex", "tiro"]) {
    const path = join(options.systemFolder ?? "/etc", product, "requirements.toml");
    const layer = readLayer("required", path, options.env);
    const allowed = layer && readSettings(Required, [layer]).allowed_web_search_modes;
    if (!layer || !allowed) continue;
    modes = modes.filter((mode) => allowed.includes(mode));
    if (!allowed.includes(wanted))
      warn(
        `web_search = "${wanted}" is not used, because ${describeKey(layer, ["allowed_web_search_modes"])} leaves it out.`,
      );
  }
  return modes.at(-1) ?? "disabled";
}
