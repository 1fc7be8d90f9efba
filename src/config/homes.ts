import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { TiroError } from "../base/errors.ts";
import type { Homes, ProcessEnv } from "./config.ts";

export const CONFIG_FILE = "config.toml";

export function userFolder(env: ProcessEnv): string {
  return env.HOME || homedir();
}

export function startsAtHome(path: string): boolean {
  return path === "~" || path.startsWith("~/") || path.startsWith("~\\");
}

/** Makes a path that a person wrote absolute: `~` is their own folder, and the rest is relative to `base`. */
export function resolveUserPath(path: string, base: string, env: ProcessEnv): string {
  return startsAtHome(path) ? resolve(userFolder(env), `.${path.slice(1)}`) : resolve(base, path);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function defaultHomes(env: ProcessEnv): Homes {
  return { tiro: resolve(userFolder(env), ".tiro"), codex: resolve(userFolder(env), ".codex") };
}

export function findHomes(env: ProcessEnv): Homes {
  const codex = env.CODEX_HOME ? resolveUserPath(env.CODEX_HOME, ".", env) : undefined;
  if (codex !== undefined && !isFolder(codex)) {
    throw new TiroError(
      `CODEX_HOME is set to ${codex}, which is not a folder. Create it, or unset CODEX_HOME.`,
    );
  }
  const homes = codex === undefined ? defaultHomes(env) : { tiro: join(codex, "tiro"), codex };
  return env.TIRO_HOME ? { ...homes, tiro: resolveUserPath(env.TIRO_HOME, ".", env) } : homes;
}
