// A project's own config files, from its root down to the working folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readConfirmations } from "./confirmations.ts";
import { CONFIG_FILE } from "./homes.ts";
import { describeKey, type Layer, readLayer } from "./layer.ts";
import type { ProjectFolder } from "./project-folders.ts";
import { needsConfirmation, refusal } from "./project-keys.ts";
import { type Table, tableOf, valueAt } from "./toml.ts";
import type { UserLayers } from "./user-layers.ts";

interface ProjectLayer extends Layer {
  /** The part of `table` that counts only once the user has confirmed it. */
  readonly toConfirm: Table;
}

interface ProjectLayers {
  readonly layers: readonly ProjectLayer[];
  readonly warnings: readonly string[];
}

/** The trusted layers, less what no project may set. */
export function readProjectLayers(
  user: UserLayers,
  root: string,
  folders: readonly ProjectFolder[],
): ProjectLayers {
  const layers: ProjectLayer[] = [];
  const warnings: string[] = [];
  for (const { path, distrust, isNested } of folders) {
    const file = join(path, CONFIG_FILE);
    if (!existsSync(file)) continue;
    if (distrust !== undefined) {
      warnings.push(`${file} is not loaded, because ${distrust}`);
      continue;
    }
    const layer = readLayer("project", file, user.env);
    if (layer === undefined) continue;

    const allowed = Object.entries(layer.table).filter(([key, value]) => {
      const reason = refusal(key, value, root, user);
      if (reason)
        warnings.push(`${describeKey(layer, [key])} is ignored: ${reason}. Set it in your own config.`);
      return reason === undefined;
    });
    const toConfirm = isNested ? allowed.filter(([key, value]) => needsConfirmation(key, value)) : [];
    layers.push({ ...layer, table: tableOf(allowed), toConfirm: tableOf(toConfirm) });
  }
  return { layers, warnings };
}

/**
 * Takes out each setting that is new or changed since the user last confirmed its file.
 * `model` is harmless unless the automatic reviewer would run on it too.
 */
export function withoutUnconfirmed(
  found: ProjectLayers,
  user: UserLayers,
  modelMayReview: () => boolean,
): ProjectLayers {
  if (found.layers.every((layer) => Object.keys(layer.toConfirm).length === 0)) return found;
  const confirmations = readConfirmations(user.homes).files;
  const warnings = [...found.warnings];

  const layers = found.layers.map((layer) => {
    const unconfirmed = Object.keys(layer.toConfirm)
      .filter((key) => key !== "model" || modelMayReview())
      .filter((key) => !isDeepStrictEqual(layer.toConfirm[key], valueAt(confirmations, [layer.source, key])));
    if (unconfirmed.length > 0) warnings.push(howToConfirm(layer.source, unconfirmed));
    const kept = Object.entries(layer.table).filter(([key]) => !unconfirmed.includes(key));
    return { ...layer, table: tableOf(kept) };
  });
  return { layers, warnings };
}

function howToConfirm(file: string, keys: readonly string[]): string {
  return (
    `${file} has new or changed settings that can start a process or widen permissions: ${keys.join(", ")}. ` +
    "They stay off until you have read the file and run `tiro exec` here with --trust."
  );
}
