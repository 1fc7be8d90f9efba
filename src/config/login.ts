// Saves and removes API keys in Tiro's home.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import { homeWriteError, writePrivateFile } from "../base/private-files.ts";
import { bearer } from "./api-key.ts";
import { AUTH_FILE, AUTH_FILE_VERSION, readStoredKeys } from "./auth-file.ts";
import type { Homes } from "./config.ts";

export function saveKey(homes: Homes, provider: string, written: string): void {
  const auth = bearer(written, "the input");
  if (auth?.type === "missing") throw new TiroError(auth.message);
  if (auth?.type !== "bearer") throw new TiroError("No API key provided via stdin.");
  writeKeys(homes, new Map(readStoredKeys(homes.tiro).keys).set(provider, auth.token));
}

/** Removes one provider's key, or else every key. Returns whether there was any. */
export function removeKeys(homes: Homes, provider: string | undefined): boolean {
  const { keys } = readStoredKeys(homes.tiro);
  const kept = new Map([...keys].filter(([id]) => provider !== undefined && id !== provider));
  if (kept.size === keys.size) return false;
  writeKeys(homes, kept);
  return true;
}

function writeKeys(homes: Homes, keys: ReadonlyMap<string, string>): void {
  const file = join(homes.tiro, AUTH_FILE);
  const target = realPath(file);
  if (target === realPath(join(homes.codex, AUTH_FILE))) {
    throw new TiroError(
      `${file} is Codex's own file, which Tiro never changes. Give Tiro a file or a home of its own.`,
    );
  }
  const content = { version: AUTH_FILE_VERSION, keys: Object.fromEntries(keys) };
  try {
    if (keys.size === 0) rmSync(target);
    else writePrivateFile(file, `${JSON.stringify(content, undefined, 2)}\n`);
  } catch (error) {
    throw homeWriteError(file, error);
  }
}
