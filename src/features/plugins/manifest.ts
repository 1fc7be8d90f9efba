// A plugin's manifest, in Codex's or Claude Code's format.
import * as v from "valibot";
import { anyTable } from "../../config/schema.ts";
import type { Table } from "../../config/toml.ts";
import { checked, firstExisting, readJson, remark, within } from "./files.ts";
import type { Copy } from "./store.ts";

const CLAUDE_MANIFEST = ".claude-plugin/plugin.json";
const MANIFESTS = [".codex-plugin/plugin.json", CLAUDE_MANIFEST];

const USUAL_PATHS = {
  skills: "skills",
  commands: "commands",
  mcpServers: ".mcp.json",
  apps: ".app.json",
  hooks: "hooks/hooks.json",
} as const;

export type PartName = keyof typeof USUAL_PATHS;

const part = v.union([v.string(), anyTable]);
const parts = v.nullish(v.union([part, v.array(part)], "a path, an object, or a list of them"));
const ManifestSchema = v.pipe(
  v.custom<Table>((value) => v.is(anyTable, value), "an object"),
  v.object({
    version: remark,
    description: remark,
    skills: parts,
    commands: parts,
    mcpServers: parts,
    apps: parts,
    hooks: parts,
  }),
);

export interface Manifest {
  readonly version: string | undefined;
  readonly description: string | undefined;
  /** Each is a path that is not yet checked, or else the content itself. */
  parts(name: PartName): readonly (string | Table)[];
}

/** A plugin needs no manifest: its parts are then where they usually are. */
export function readManifest({ root, entry }: Copy): Manifest {
  const file = firstExisting(root, MANIFESTS);
  const own = file === undefined ? undefined : readJson(within(root, file), ManifestSchema);
  const listed = checked(entry, ManifestSchema, "its entry in the marketplace");
  return {
    version: own?.version ?? listed.version,
    description: own?.description ?? listed.description,
    parts(name) {
      const declared = own?.[name] ?? listed[name];
      // In Claude Code's manifest a path adds to the usual one. Elsewhere it replaces that.
      const hasUsual = !declared || (file === CLAUDE_MANIFEST && !listed[name]);
      const usual = hasUsual ? firstExisting(root, [USUAL_PATHS[name]]) : undefined;
      return [usual ?? [], declared ?? []].flat();
    },
  };
}
