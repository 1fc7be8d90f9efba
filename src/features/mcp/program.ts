// How a stdio server is launched. It runs outside the sandbox, so nothing that a sandboxed command wrote may be it.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { ancestors, realPath } from "../../base/paths.ts";
import { isFolder, resolveUserPath } from "../../config/homes.ts";
import type { McpProgram } from "../../protocol/extensions/mcp.ts";
import { accessTo, type Confinement } from "../../sandbox/confinement.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import { isExecutable } from "../../sandbox/trusted-programs.ts";
import { checkLauncher, importGuard, type Surroundings } from "./surroundings.ts";

const INHERITED = `HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER __CF_USER_TEXT_ENCODING
  APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMDATA PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP
  USERNAME USERPROFILE`.split(/\s+/);
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|lua|sh|bash|zsh|jar|dll|go)$/i;
// An empty PATH would stand for the working folder.
const NO_FOLDERS = "/dev/null";

export function launchOf(program: McpProgram, isUsersOwn: boolean, around: Surroundings): Launch {
  const cwd = program.cwd ?? around.cwd;
  if (!isFolder(cwd)) throw new TiroError(`its cwd ${cwd} is not a folder`);
  checkLauncher(program, around);
  const passed = [...INHERITED, ...program.envVars].flatMap((name) => {
    const value = around.env[name];
    return value === undefined ? [] : [[name, value] as const];
  });
  const env: Record<string, string> = {
    ...Object.fromEntries(passed),
    ...importGuard(program),
    ...program.env,
  };
  // Windows has no sandbox, and its own rules for finding a program.
  if (process.platform === "win32") return { argv: [program.command, ...program.args], env, cwd };

  const isWritable = (path: string): boolean => canBeReplaced(path, around.exposure());
  const isSafe = (path: string): boolean => isAbsolute(path) && !isWritable(path);
  const ownsPath = isUsersOwn && program.env?.PATH !== undefined;
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => ownsPath || isSafe(folder));
  const command = program.command.includes("/")
    ? resolveUserPath(program.command, cwd, around.env)
    : folders
        .map((folder) => resolve(cwd, folder, program.command))
        .find((path) => isExecutable(path) && (ownsPath || isSafe(path)));
  if (!command)
    throw new TiroError(
      `${program.command} is not on the PATH, outside the folders that sandboxed commands can write. Install it, or give its whole path`,
    );

  if (!isUsersOwn)
    refuseReplaceable([command, ...program.args.filter((word) => SCRIPT.test(word))], cwd, around);
  return {
    argv: [command, ...program.args],
    env: { ...env, PATH: folders.join(delimiter) || NO_FOLDERS },
    cwd,
  };
}

/** For what a project or a plugin would run. A path that does not exist is only a word. */
export function refuseReplaceable(paths: readonly string[], cwd: string, around: Surroundings): void {
  const exposed = paths
    .map((path) => resolveUserPath(path, cwd, around.env))
    .find((path) => existsSync(path) && canBeReplaced(path, around.exposure()));
  if (exposed)
    throw new TiroError(
      `sandboxed commands can change ${exposed}, which would run outside the sandbox. Move it, or define the server in your own config`,
    );
}

/** Whether a confined command can write the file, or turn a link on the way to it. */
function canBeReplaced(path: string, confinement: Confinement | undefined): boolean {
  if (!confinement || accessTo(confinement, "/") === "write") return false;
  const entries = ancestors(path).map((step) => join(realPath(dirname(step)), basename(step)));
  const links = entries.filter((entry) => realPath(entry) !== entry);
  return [realPath(path), ...links].some((entry) => accessTo(confinement, entry) === "write");
}
