// A project's own config files, from its root down to the working folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ancestors, isInside, realPath } from "../base/paths.ts";
import { readConfirmations } from "./confirmations.ts";
import { CONFIG_FILE, defaultHomes } from "./homes.ts";
import { describeKey, type Layer, readLayer } from "./layer.ts";
import type { LocatedProject } from "./project.ts";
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
export function readProjectLayers(user: UserLayers, { project, trustOf }: LocatedProject): ProjectLayers {
  const layers: ProjectLayer[] = [];
  const warnings: string[] = [];
  for (const { folder, file } of findProjectFiles(user, project.root)) {
    const trust = trustOf(folder);
    if (trust?.level !== "trusted") {
      warnings.push(`${file} is not loaded, because ${howToTrust(trust?.folder)}`);
      continue;
    }
    const layer = readLayer("project", file, user.env);
    if (layer === undefined) continue;

    const allowed = Object.entries(layer.table).filter(([key, value]) => {
      const reason = refusal(key, value, project.root, user);
      if (reason)
        warnings.push(`${describeKey(layer, [key])} is ignored: ${reason}. Set it in your own config.`);
      return reason === undefined;
    });
    // A worktree kept inside its main repository is a root, and yet the agent could write there.
    const isNested = folder !== project.root || (folder !== trust.folder && isInside(folder, trust.folder));
    const toConfirm = isNested ? allowed.filter(([key, value]) => needsConfirmation(key, value)) : [];
    layers.push({ ...layer, table: tableOf(allowed), toConfirm: tableOf(toConfirm) });
  }
  return { layers, warnings };
}

/** Takes out each setting that is new or changed since the user last confirmed its file. */
export function withoutUnconfirmed(found: ProjectLayers, user: UserLayers): ProjectLayers {
  if (found.layers.every((layer) => Object.keys(layer.toConfirm).length === 0)) return found;
  const confirmations = readConfirmations(user.homes);
  const warnings = [...found.warnings];

  const layers = found.layers.map((layer) => {
    const unconfirmed = Object.keys(layer.toConfirm).filter(
      (key) => !isDeepStrictEqual(layer.toConfirm[key], valueAt(confirmations, [layer.source, key])),
    );
    if (unconfirmed.length > 0) warnings.push(howToConfirm(layer.source, unconfirmed));
    const kept = Object.entries(layer.table).filter(([key]) => !unconfirmed.includes(key));
    return { ...layer, table: tableOf(kept) };
  });
  return { layers, warnings };
}

function findProjectFiles({ cwd, homes, env }: UserLayers, root: string): { folder: string; file: string }[] {
  const homeFolders = [homes, defaultHomes(env)].flatMap(({ codex, tiro }) => [codex, tiro]);
  const isHome = (folder: string): boolean => homeFolders.some((home) => realPath(home) === realPath(folder));
  const rootToCwd = ancestors(cwd)
    .filter((folder) => isInside(folder, root))
    .reverse();

  return rootToCwd.flatMap((folder) =>
    [join(folder, ".codex"), join(folder, ".tiro")]
      .filter((configFolder) => existsSync(join(configFolder, CONFIG_FILE)) && !isHome(configFolder))
      .map((configFolder) => ({ folder, file: join(configFolder, CONFIG_FILE) })),
  );
}

function howToTrust(distrustedFolder: string | undefined): string {
  return distrustedFolder === undefined
    ? "you have not trusted this project. If you do trust it, run `tiro exec` with --trust once."
    : `${distrustedFolder} is marked untrusted. To load it, change that folder's trust_level in your config.toml.`;
}

function howToConfirm(file: string, keys: readonly string[]): string {
  return (
    `${file} has new or changed settings that can start a process or widen permissions: ${keys.join(", ")}. ` +
    "They stay off until you have read the file and run `tiro exec` here with --trust."
  );
}
