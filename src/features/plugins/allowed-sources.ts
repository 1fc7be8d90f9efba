// The requirements' limit on where plugins may come from.
import { dirname, join, resolve } from "node:path";
import type * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import { readLayer } from "../../config/layer.ts";
import { flag, mapOf, oneOf, readSettings, table, text } from "../../config/schema.ts";
import type { MarketplaceSettings } from "./settings.ts";

const RuleSchema = table(() => ({
  source: oneOf(["git", "host_pattern", "local"]),
  url: text,
  ref: text,
  host_pattern: text,
  path: text,
}));
const RequirementsSchema = table(() => ({
  marketplaces: table(() => ({ restrict_to_allowed_sources: flag, allowed_sources: mapOf(RuleSchema) })),
}));

/** Throws if requirements rule the marketplace out. A local one's `source` is an absolute path. */
export function checkAllowed({ options }: Config, marketplace: MarketplaceSettings | undefined): void {
  for (const folder of ["codex", "tiro"]) {
    const file = join(options.systemFolder ?? "/etc", folder, "requirements.toml");
    const layer = readLayer("required", file, options.env);
    const limits = layer && readSettings(RequirementsSchema, [layer]).marketplaces;
    if (!limits?.restrict_to_allowed_sources) continue;
    const rules = Object.values(limits.allowed_sources ?? {});
    if (!marketplace || !rules.some((rule) => allows(rule, marketplace, dirname(file))))
      throw new TiroError(`${file} does not allow this marketplace. Ask whoever manages this machine.`);
  }
}

function allows(
  rule: v.InferOutput<typeof RuleSchema>,
  marketplace: MarketplaceSettings,
  base: string,
): boolean {
  const { source = "", source_type: type, ref } = marketplace;
  if (type !== "git")
    return rule.source === "local" && !!rule.path && realPath(resolve(base, rule.path)) === realPath(source);
  if (rule.source === "git") return bare(rule.url ?? "") === bare(source) && (rule.ref ?? ref) === ref;
  const host = URL.canParse(source) ? new URL(source).hostname : /^[^@]+@([^:]+):/.exec(source)?.[1];
  return (
    rule.source === "host_pattern" && !!rule.host_pattern && new RegExp(rule.host_pattern).test(host ?? "")
  );
}

function bare(url: string): string {
  return url.replace(/(\.git)?\/?$/, "");
}
