// What a server offers, and the cache by which a later run offers it before the server has started.
import * as v from "valibot";
import { writePrivateFile } from "../../base/private-files.ts";
import type { Homes } from "../../config/config.ts";
import { anyTable } from "../../config/schema.ts";
import type { ServerSettings } from "./settings.ts";
import { readStored, storedPath } from "./stored.ts";

const VERSION = 1;
const DEEPEST_SCHEMA = 64;

const ToolSchema = v.looseObject({
  name: v.pipe(v.string(), v.nonEmpty()),
  description: v.nullish(v.string()),
  inputSchema: v.nullish(anyTable),
  annotations: v.nullish(anyTable),
});
const CacheSchema = v.object({
  version: v.literal(VERSION),
  serverInfo: v.nullable(anyTable),
  capabilities: anyTable,
  instructions: v.nullable(v.string()),
  tools: v.array(ToolSchema),
});

export type ListedTool = v.InferOutput<typeof ToolSchema>;
export type Listing = Omit<v.InferOutput<typeof CacheSchema>, "version">;

/** Keeps the tools that can be offered, in an order that does not depend on the server's whim. */
export function usableTools(
  given: readonly unknown[],
  onBroken: (tool: string, why: string) => void,
): ListedTool[] {
  const byName = new Map<string, ListedTool>();
  for (const [index, entry] of given.entries()) {
    const parsed = v.safeParse(ToolSchema, entry, { abortEarly: true });
    if (!parsed.success) {
      const name = v.is(v.pick(ToolSchema, ["name"]), entry) ? entry.name : `number ${index + 1}`;
      onBroken(name, `its ${v.getDotPath(parsed.issues[0]) ?? "definition"} is not valid`);
      continue;
    }
    const tool = parsed.output;
    const problem = byName.has(tool.name) ? "it is listed twice" : schemaProblem(tool.inputSchema ?? {});
    if (problem) onBroken(tool.name, problem);
    else byName.set(tool.name, tool);
  }
  return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function schemaProblem(schema: Readonly<Record<string, unknown>>): string | undefined {
  if (![schema.type ?? "object"].flat().includes("object")) return "its inputSchema is not that of an object";
  if (!v.is(v.nullish(anyTable), schema.properties)) return "its inputSchema's properties are not an object";
  return isDeeperThan(DEEPEST_SCHEMA, schema) ? "its inputSchema is nested too deeply" : undefined;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

export function readListing(homes: Homes, settings: ServerSettings): Listing | undefined {
  const stored = readStored(cachePath(homes, settings), CacheSchema);
  if (!stored) return undefined;
  const { version: _version, ...listing } = stored;
  return listing;
}

export function saveListing(homes: Homes, settings: ServerSettings, listing: Listing): void {
  writePrivateFile(cachePath(homes, settings), JSON.stringify({ version: VERSION, ...listing }));
}

function cachePath(homes: Homes, { name, transport }: ServerSettings): string {
  const how =
    transport.type === "http"
      ? [transport.url]
      : [transport.command, transport.args, transport.env, transport.cwd];
  return storedPath(homes, "tools", [name, ...how]);
}
