// For a command that leaves the sandbox unseen: what a sandboxed one has written must not run in its place.
import { delimiter, resolve, sep } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { isOutOfReach } from "../../sandbox/trusted-programs.ts";

// An empty PATH would stand for the working folder.
const NO_FOLDERS = "/dev/null";
/** Each names a file that a shell runs when it starts, or the folder of such files. */
const STARTUP_VARIABLES = ["BASH_ENV", "ENV", "ZDOTDIR"];

type Variables = Readonly<Record<string, string>>;

/** `env` without the PATH entries and start-up files that are relative or lie in `writableRoots`. */
export function withoutWritable(env: Variables, writableRoots: readonly string[]): Variables {
  const isSafe = (path: string): boolean => isOutOfReach(path, writableRoots);
  // A shell expands these values before it uses them.
  const kept = Object.entries(env).filter(
    ([name, value]) => !STARTUP_VARIABLES.includes(name) || (isSafe(value) && !/[$`]/.test(value)),
  );
  const PATH = env.PATH?.split(delimiter).filter(isSafe).join(delimiter);
  return { ...Object.fromEntries(kept), ...(PATH !== undefined && { PATH: PATH || NO_FOLDERS }) };
}

/** A bare name is looked up on the filtered PATH, so only a path needs checking. */
export function refuseWritableShell(shell: string, cwd: string, writableRoots: readonly string[]): void {
  if (!shell.includes(sep) || isOutOfReach(resolve(cwd, shell), writableRoots)) return;
  throw new TiroError(`The shell ${shell} lies where sandboxed commands can write. Use one from outside.`);
}
