// The user's command that reaches an environment. It runs on this machine, outside the sandbox.
import { statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { resolveUserPath, startsAtHome } from "../../config/homes.ts";
import { accessTo, type Confinement, writableRoots } from "../../sandbox/confinement.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import { isExecutable, isOutOfReach } from "../../sandbox/trusted-programs.ts";
import { withoutWritable } from "../local/distrust.ts";

/** Throws if a command that `confinement` holds on this machine could have supplied any of what would run. */
export function connectorLaunch(
  id: string,
  [name = "", ...args]: readonly string[],
  variables: Readonly<Record<string, string>>,
  confinement: Confinement | undefined,
): Launch {
  const roots = confinement ? writableRoots(confinement) : [];
  const refusal = (problem: string): TiroError =>
    new TiroError(`The command of the environment "${id}" ${problem}`);
  const candidates = candidatesFor(name, variables);
  if (!candidates.every(isAbsolute))
    throw refusal(`starts with the relative path ${name}. Give the whole path.`);

  const found = candidates.filter(isExecutable);
  if (found.length === 0) throw refusal(`needs the program ${name}. Install it, or correct the command.`);
  const program = found.find((path) => isOutOfReach(path, roots));
  const script = args.flatMap(pathsIn).find((word) => confinement && isReplaceableFile(word, confinement));
  if (program === undefined || script !== undefined) {
    const file = script ?? found[0];
    throw refusal(`uses ${file}, which lies where sandboxed commands can write. Move it elsewhere.`);
  }
  // From the root, no relative name leads into the workspace by chance.
  return { argv: [program, ...args], env: withoutWritable(variables, roots), cwd: "/" };
}

function candidatesFor(name: string, env: ProcessEnv): string[] {
  if (startsAtHome(name)) return [resolveUserPath(name, "/", env)];
  if (name.includes("/")) return [name];
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name));
}

/** A path may be joined to its option, as in `-F/path` and `--kubeconfig=/path`. */
function pathsIn(word: string): string[] {
  const joined = /^(?:-[A-Za-z]+|[\w-]+=)(\/.*)$/s.exec(word)?.[1];
  return joined === undefined ? [word] : [word, joined];
}

/** A script or a config file among the arguments is as good as the program. Tiro's own files are protected. */
function isReplaceableFile(word: string, confinement: Confinement): boolean {
  if (!isAbsolute(word) || !isFile(word) || isOutOfReach(word, writableRoots(confinement))) return false;
  return realPath(word) !== word || accessTo(confinement, word) === "write";
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
