// A marketplace.json, in Codex's or Claude Code's format.
import { join } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { Table } from "../../config/toml.ts";
import type { PluginInfo, PluginSource } from "../../protocol/extensions/plugins.ts";
import { checked, firstExisting, name, readJson, remark, within } from "./files.ts";

export const MARKETPLACE_FILES = [".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"];

const text = v.string("a string");
const maybeText = v.pipe(
  v.nullish(text),
  v.transform((value) => value || undefined),
);
const revision = { path: v.optional(maybeText), ref: v.optional(maybeText), sha: v.optional(maybeText) };
const SourceSchema = v.variant(
  "source",
  [
    v.object({ source: v.literal("local"), path: text }),
    v.object({ source: v.literal("github"), repo: text, ...revision }),
    v.object({ source: v.picklist(["url", "git", "git-subdir"]), url: text, ...revision }),
    v.object({
      source: v.literal("npm"),
      package: text,
      version: v.optional(maybeText),
      registry: v.optional(maybeText),
    }),
  ],
  'one of "local", "github", "url", "git-subdir" and "npm"',
);
const INSTALL_POLICIES = ["AVAILABLE", "NOT_AVAILABLE", "INSTALLED_BY_DEFAULT"] as const;
const PolicySchema = v.object(
  {
    installation: v.optional(
      v.picklist(INSTALL_POLICIES, `one of ${INSTALL_POLICIES.join(", ")}`),
      "AVAILABLE",
    ),
    authentication: v.optional(v.picklist(["ON_INSTALL", "ON_USE"], "ON_INSTALL or ON_USE"), "ON_INSTALL"),
  },
  "an object",
);
const EntrySchema = v.looseObject(
  {
    name,
    source: v.lazy((input) => (typeof input === "string" ? text : SourceSchema)),
    policy: v.optional(PolicySchema, {}),
    version: remark,
    description: remark,
  },
  "an object",
);
const MarketplaceSchema = v.object(
  {
    name,
    plugins: v.array(v.unknown(), "a list"),
    metadata: v.nullish(v.object({ pluginRoot: remark }, "an object")),
  },
  "an object",
);

export interface Offer
  extends Pick<PluginInfo, "name" | "version" | "description" | "installPolicy" | "authPolicy"> {
  readonly source: PluginSource;
  /** The entry, which may stand in for a manifest. */
  readonly entry: Table;
}

export interface MarketplaceFile {
  readonly name: string;
  /** A real path. */
  readonly root: string;
  readonly file: string;
  readonly offers: readonly Offer[];
  /** Why each other entry is left out. */
  readonly faults: readonly string[];
}

export function readMarketplace(folder: string): MarketplaceFile {
  const root = realPath(folder);
  const found = firstExisting(root, MARKETPLACE_FILES);
  if (!found)
    throw new TiroError(`It is not a marketplace: it has neither ${MARKETPLACE_FILES.join(" nor ")}.`);
  const { name, plugins, metadata } = readJson(within(root, found), MarketplaceSchema);

  const offers = new Map<string, Offer>();
  const faults: string[] = [];
  for (const [index, entry] of plugins.entries()) {
    try {
      const offer = offerOf(checked(entry, EntrySchema, "In its entry"), root, metadata?.pluginRoot);
      if (offers.has(offer.name)) throw new TiroError("An earlier one has its name.");
      offers.set(offer.name, offer);
    } catch (error) {
      faults.push(`Plugin ${index + 1} of the marketplace ${name} is left out. ${describeError(error)}`);
    }
  }
  return { name, root, file: join(root, found), offers: [...offers.values()], faults };
}

function offerOf(written: v.InferOutput<typeof EntrySchema>, root: string, pluginRoot = "."): Offer {
  const { source, policy, ...entry } = written;
  return {
    name: entry.name,
    version: entry.version ?? null,
    description: entry.description ?? null,
    installPolicy: policy.installation,
    authPolicy: policy.authentication,
    source: sourceOf(source, root, pluginRoot),
    entry,
  };
}

function sourceOf(
  written: string | v.InferOutput<typeof SourceSchema>,
  root: string,
  pluginRoot: string,
): PluginSource {
  if (typeof written === "string") {
    // Marketplaces that set `pluginRoot` differ on whether their paths repeat it.
    const path = firstExisting(root, [join(pluginRoot, written)]) ?? written;
    return { type: "local", path: within(root, path) };
  }
  if (written.source === "local") return { type: "local", path: within(root, written.path) };
  if (written.source === "npm") {
    const { version = null, registry = null } = written;
    return { type: "npm", package: written.package, version, registry };
  }
  const { path, ref, sha } = written;
  return { type: "git", url: written.source === "github" ? written.repo : written.url, path, ref, sha };
}
