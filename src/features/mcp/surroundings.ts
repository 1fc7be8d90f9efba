// Where a stdio server starts, and what there may have been written by a stranger or a sandboxed command.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { once } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { ancestors, isInside, realPath } from "../../base/paths.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import { userFolder } from "../../config/homes.ts";
import type { McpProgram } from "../../protocol/extensions/mcp.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";

const WORKSPACE_WRITE = {
  type: "workspaceWrite",
  writableRoots: [],
  networkAccess: false,
  excludeTmpdirEnvVar: false,
  excludeSlashTmp: false,
} as const;

/** What each launcher takes code, or the address of code, from: in its working folder and those above. */
const LOADED_BY = [
  { launcher: /^(npx|npm|pnpx|pnpm)$/, names: [".npmrc", "node_modules", ".pnpmfile.cjs"] },
  { launcher: /^yarn$/, names: [".yarnrc", ".yarnrc.yml", ".npmrc", "node_modules"] },
  { launcher: /^bunx?$/, names: ["bunfig.toml", ".npmrc", "node_modules"] },
];

export interface Surroundings {
  readonly env: ProcessEnv;
  readonly cwd: string;
  readonly project: Config["project"];
  /** Its writable paths are those that a sandboxed command may have changed. */
  exposure(): Confinement | undefined;
}

/** `config` is as the user set it, not as plan mode narrows it. */
export function surroundingsOf(config: Config, env: ProcessEnv, runsCommandsHere = true): Surroundings {
  const exposure = once(() =>
    runsCommandsHere ? resolvePolicy(atItsWidest(config, env), env, []).confinement : undefined,
  );
  return { env, cwd: config.cwd, project: config.project, exposure };
}

/** A review writes nothing, but the workspace still holds what the turns before it wrote. */
function atItsWidest(config: Config, env: ProcessEnv): Config {
  // Taking all of the user's folder for a workspace would bar every program that is installed there.
  if (config.sandboxPolicy.type !== "readOnly" || holdsUserFolder(config.cwd, env)) return config;
  const permissions = { ...config.permissions, profile: undefined };
  return { ...config, sandboxPolicy: WORKSPACE_WRITE, permissions };
}

/** Throws if a launcher such as `npx` would obey a file of a project that the user has not trusted. */
export function checkLauncher({ command, cwd }: McpProgram, around: Surroundings): void {
  const { project, env } = around;
  if (cwd !== null || project.trust === "trusted") return;
  const names = LOADED_BY.find(({ launcher }) => launcher.test(basename(command)))?.names ?? [];
  const obeyed = ancestors(around.cwd)
    .filter((folder) => isInside(folder, project.root) && !holdsUserFolder(folder, env))
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
  if (obeyed)
    throw new TiroError(
      `${basename(command)} could run code that ${obeyed} chooses, and you have not trusted this project. Trust it, or give the server a cwd`,
    );
}

/** `python -m NAME` would import from the working folder first. A server with a `cwd` may mean it to. */
export function importGuard({ command, args, cwd }: McpProgram): Record<string, string> {
  const runsModule = /^python[\d.]*$/.test(basename(command)) && args.includes("-m");
  return runsModule && cwd === null ? { PYTHONSAFEPATH: "1" } : {};
}

function holdsUserFolder(folder: string, env: ProcessEnv): boolean {
  return isInside(realPath(userFolder(env)), folder);
}
