// The requirements' limit on where plugins may come from.
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import { requirementsOn } from "../../config/requirement-files.ts";
import { flag, mapOf, oneOf, readSettings, table, text } from "../../config/schema.ts";
import type { MarketplaceSettings } from "./settings.ts";

const RuleSchema = table(() => ({
  source: oneOf(["git", "host_pattern", "local"]),
  url: text,
  ref: text,
  host_pattern: v.pipe(text, v.check(isPattern, "a regular expression")),
  path: text,
}));
const RequirementsSchema = table(() => ({
  marketplaces: table(() => ({ restrict_to_allowed_sources: flag, allowed_sources: mapOf(RuleSchema) })),
}));

type Rule = v.InferOutput<typeof RuleSchema>;

/** Throws if requirements rule the marketplace out. A local one's `source` is an absolute path. */
export function checkAllowed(config: Config, marketplace: MarketplaceSettings | undefined): void {
  for (const layer of requirementsOn(["marketplaces"], config)) {
    const limits = readSettings(RequirementsSchema, [layer]).marketplaces;
    if (!limits?.restrict_to_allowed_sources) continue;
    const rules = Object.values(limits.allowed_sources ?? {});
    if (!marketplace || !rules.some((rule) => allows(rule, marketplace, dirname(layer.source))))
      throw new TiroError(
        `${layer.source} does not allow this marketplace. Ask whoever manages this machine.`,
      );
  }
}

function allows(rule: Rule, { source, source_type: type, ref }: MarketplaceSettings, base: string): boolean {
  if (source === undefined) return false;
  if (type !== "git")
    return rule.source === "local" && !!rule.path && realPath(resolve(base, rule.path)) === realPath(source);
  if (rule.source === "git") return bare(rule.url ?? "") === bare(source) && (rule.ref ?? ref) === ref;
  return (
    rule.source === "host_pattern" &&
    !!rule.host_pattern &&
    new RegExp(rule.host_pattern).test(hostOf(source))
  );
}

function bare(url: string): string {
  return url.replace(/(\.git)?\/?$/, "");
}

/** Of a URL, or of git's `USER@HOST:PATH`. */
function hostOf(address: string): string {
  return URL.canParse(address) ? new URL(address).hostname : (/^[^@/]+@([^:/]+):/.exec(address)?.[1] ?? "");
}

function isPattern(written: string): boolean {
  try {
    return Boolean(new RegExp(written));
  } catch {
    return false;
  }
}
