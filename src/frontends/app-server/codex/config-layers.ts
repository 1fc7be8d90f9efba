// Where settings come from, in Codex's shapes.
import { dirname } from "node:path";
import type { Layer } from "../../../config/config.ts";
import { formatKeyPath } from "../../../config/key-paths.ts";
import { originOf } from "../../../config/layer.ts";
import { mergeTables, type Table, tableWith, valueAt } from "../../../config/toml.ts";
import { leavesOf } from "./overrides.ts";

export async function versionOf(text: string): Promise<string> {
  const { createHash } = await import("node:crypto");
  return `sha256:${createHash("sha256").update(text).digest("hex")}`;
}

export async function layerMetadata(layer: Layer): Promise<object> {
  return { name: layerName(layer), version: await versionOf(layer.text ?? "") };
}

/** `shown` is the merged config without its secrets. A layer shows only those of its values that are in force. */
export async function describeLayers(
  layers: readonly Layer[],
  shown: Table,
): Promise<{ origins: object; layers: object[] }> {
  const paths = leavesOf([], shown).map(({ path }) => path);
  const described = await Promise.all(
    layers.map(async (layer) => ({
      metadata: await layerMetadata(layer),
      own: paths.filter((path) => originOf(layers, path) === layer),
    })),
  );
  const origins = described.flatMap(({ metadata, own }) =>
    own.map((path) => [formatKeyPath(path), metadata]),
  );
  return {
    origins: Object.fromEntries(origins),
    layers: described.reverse().map(({ metadata, own }) => ({
      ...metadata,
      config: own.map((path) => tableWith(path, valueAt(shown, path))).reduce(mergeTables, {}),
    })),
  };
}

function layerName({ kind, source: file }: Layer): object {
  switch (kind) {
    case "user":
    case "profile":
      return { type: "user", file };
    case "project":
      return { type: "project", dotCodexFolder: dirname(file) };
    case "commandLine":
      return { type: "sessionFlags" };
    case "managed":
      return { type: "legacyManagedConfigTomlFromFile", file };
    case "system":
    case "required":
      return { type: "system", file };
  }
}
