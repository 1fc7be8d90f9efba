// Paths that may be globs, as profiles and requirements write them.
import { resolve } from "node:path";
import type { ProcessEnv } from "./config.ts";
import { resolveUserPath, startsAtHome, userFolder } from "./homes.ts";

export function isGlob(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

/** Makes a path or glob absolute. In a glob, the name of the folder that it starts from stays literal. */
export function resolvePattern(pattern: string, base: string, env: ProcessEnv): string {
  if (!isGlob(pattern)) return resolveUserPath(pattern, base, env);
  if (startsAtHome(pattern)) return resolve(literal(userFolder(env)), `.${pattern.slice(1)}`);
  return resolve(literal(base), pattern);
}

function literal(folder: string): string {
  return folder.replace(/[\\*?[\]{}]/g, "\\$&");
}
