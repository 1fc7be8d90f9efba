// Landlock lets a process give up rights for itself and its children, with no privilege and no namespace.
import { runToEnd } from "../run-to-end.ts";
import { CONFINE_AND_RUN, PRINT_LANDLOCK_VERSION } from "./landlock-script.ts";
import type { Processor } from "./seccomp.ts";

export interface Landlock {
  readonly perl: string;
  /** The kernel's version of the interface. */
  readonly version: number;
}

/** The first version that has each feature. */
export const SINCE = { truncate: 3, scopes: 6, resolveUnix: 9 };

export const RIGHT = {
  execute: 1 << 0,
  writeFile: 1 << 1,
  readFile: 1 << 2,
  /** Removing files and folders, and making any kind of file. */
  changeFolder: 0b1_1111_1111 << 4,
  /** Moving and linking between folders, which every ruleset on files forbids unless it grants it. */
  refer: 1 << 13,
  truncate: 1 << 14,
  /** Connecting to a unix socket that was made outside the ruleset's reach. */
  resolveUnix: 1 << 16,
};
const RIGHTS_OF_FILES = RIGHT.execute | RIGHT.writeFile | RIGHT.readFile | RIGHT.truncate | RIGHT.resolveUnix;

export const SCOPE = { abstractSockets: 1 << 0, signals: 1 << 1 };

const CALLS: Readonly<Record<Processor, { prctl: number; capset: number }>> = {
  x64: { prctl: 157, capset: 126 },
  arm64: { prctl: 167, capset: 91 },
};

export interface Grant {
  /** A real path, with all that lies below it; or one of the standard descriptors. */
  readonly on: string | 0 | 1 | 2;
  readonly rights: number;
}

export interface Ruleset {
  /** The rights that the command has only where a grant gives them. */
  readonly handled: number;
  readonly scoped: number;
  readonly grants: readonly Grant[];
}

/** What bubblewrap would otherwise have done. */
export interface Lockdown {
  readonly processor: Processor;
  readonly filter: Buffer;
  /** The bits of the capabilities that it keeps. */
  readonly capabilities: number;
}

export async function findLandlock(perl: string | undefined): Promise<Landlock | undefined> {
  if (!perl) return undefined;
  const { stdout } = await runToEnd({ argv: [perl, "-e", PRINT_LANDLOCK_VERSION], env: {}, cwd: "/" });
  const version = Number(stdout);
  return version > 0 ? { perl, version } : undefined;
}

/** What goes before a command to run it under `ruleset`, with its carried variables and default signals. */
export function landlockCommand({ perl }: Landlock, ruleset: Ruleset, lockdown?: Lockdown): string[] {
  const settings = {
    handled: ruleset.handled,
    scoped: ruleset.scoped,
    ofFiles: ruleset.handled & RIGHTS_OF_FILES,
    ...(lockdown && {
      ...CALLS[lockdown.processor],
      filter: lockdown.filter.toString("hex"),
      capabilities: lockdown.capabilities,
    }),
  };
  return [
    ...[perl, "-e", CONFINE_AND_RUN],
    ...Object.entries(settings).map(([name, value]) => `${name}=${value}`),
    "--",
    ...ruleset.grants.map(({ on, rights }) => `${rights}:${on}`),
    "--",
  ];
}
