// What fetching with git and with npm have in common. Both run outside the sandbox.
import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { realPath } from "../../base/paths.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { Config } from "../../config/config.ts";
import { writableRoots } from "../../sandbox/confinement.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { TrustedPrograms } from "../../sandbox/trusted-programs.ts";

const TIMEOUT_MS = 5 * 60_000;

export interface Scratch {
  /** A real path, which sandboxed commands cannot reach. */
  readonly folder: string;
  readonly programs: TrustedPrograms;
}

interface Run {
  readonly program: string;
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Words the error, given the program's own. */
  explain(cause: string): string;
}

/** Calls `use` with an empty folder, and removes that afterwards. */
export async function withScratch<Result>(
  config: Config,
  use: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const { env } = config.options;
  const { confinement } = resolvePolicy(config, env, []);
  const programs = new TrustedPrograms(env.PATH, confinement ? writableRoots(confinement) : []);
  const folder = realPath(
    makePrivateFolder(join(config.homes.tiro, "marketplaces", `.fetch-${randomHex(8)}`)),
  );
  try {
    return await use({ folder, programs });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Those of the user's variables whose names match. */
export function passedOn({ options }: Config, names: RegExp): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(options.env).filter(([name]) => names.test(name)));
}

/** Gives what it printed. */
export function runIn({ folder, programs }: Scratch, { program, args, env, explain }: Run): Promise<string> {
  return new Promise((resolve, reject) => {
    const path = programs.find(program);
    if (!path) throw new TiroError(`${program} was not found outside the writable folders. Install it.`);
    const options = { cwd: folder, env: { ...env, ...programs.environment }, timeout: TIMEOUT_MS };
    execFile(path, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      // npm's first line has only a code.
      const line = stderr.split("\n").find((text) => text.trim() !== "" && !/^npm \S+ code /.test(text));
      reject(new TiroError(explain(error.killed ? "it took too long" : (line ?? error.message))));
    });
  });
}
