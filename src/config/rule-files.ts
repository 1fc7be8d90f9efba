// Finds the `rules/*.rules` files beside each layer, and how far each is trusted.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describeError, isMissing, TiroError } from "../base/errors.ts";
import { linkTarget } from "../base/paths.ts";
import { readConfirmations } from "./confirmations.ts";
import type { Warn } from "./layer.ts";
import type { ProjectFolder } from "./project-folders.ts";
import { readUserFile } from "./toml.ts";
import type { UserLayers } from "./user-layers.ts";

const RULES_FOLDER = "rules";

export interface RuleFiles {
  /** Lowest layer first. */
  readonly trusted: readonly string[];
  readonly unconfirmed: readonly string[];
  /** The files, and each folder of them that a link puts where a command might add one. */
  readonly toProtect: readonly string[];
}

export function findRuleFiles(
  { systemFolders, homes }: UserLayers,
  inProject: readonly ProjectFolder[],
  onlySystem: boolean,
  warn: Warn,
): RuleFiles {
  const projectFolders = onlySystem ? [] : inProject;
  for (const { path, distrust } of projectFolders) {
    const folder = join(path, RULES_FOLDER);
    if (distrust !== undefined && existsSync(folder)) warn(`${folder} is not loaded, because ${distrust}`);
  }

  const own = new Set([...systemFolders, ...(onlySystem ? [] : [homes.codex, homes.tiro])]);
  const parents = [
    ...[...own].map((path) => ({ path, isNested: false })),
    ...projectFolders.filter(({ distrust }) => distrust === undefined),
  ];
  const trusted: string[] = [];
  const unconfirmed: string[] = [];
  for (const { path, isNested } of parents) {
    for (const file of listRuleFiles(path, warn)) {
      if (!isNested || readConfirmations(homes).rules[file] === readUserFile(file)) {
        trusted.push(file);
        continue;
      }
      unconfirmed.push(file);
      warn(
        `${file} is new or changed. What it allows stays off until you have read it and run \`tiro exec\` here with --trust.`,
      );
    }
  }

  const linked = parents.map(({ path }) => join(path, RULES_FOLDER)).filter((folder) => linkTarget(folder));
  return { trusted, unconfirmed, toProtect: [...trusted, ...unconfirmed, ...linked] };
}

/** The rule files that belong to a folder such as `~/.codex`, in the order of their names. */
export function listRuleFiles(parent: string, warn: Warn): string[] {
  const folder = join(parent, RULES_FOLDER);
  try {
    if (statSync(folder, { throwIfNoEntry: false }) === undefined) return [];
    const names = readdirSync(folder).filter((name) => name.endsWith(".rules"));
    const paths = names.sort().map((name) => join(folder, name));
    return paths.filter((path) => {
      const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
      if (!isFile) warn(`${path} is not loaded, because it is not a file. Repair it or remove it.`);
      return isFile;
    });
  } catch (error) {
    if (isMissing(error)) return [];
    throw new TiroError(
      `Cannot read ${folder}: ${describeError(error)}. Make it a readable folder, or remove it.`,
    );
  }
}
