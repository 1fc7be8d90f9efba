// Finds the scripts that a command names and that the agent could change.
import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { ancestors, isInside, realPath } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import { userFolder } from "../../config/homes.ts";
import { PROTECTED_NAMES } from "../../sandbox/confinement.ts";

const TOKEN = /\d*[<>]+&?|[;&|()\n]+|(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+/g;
const REPOSITORY_ROOT = /\$\(git rev-parse --show-toplevel\)|`git rev-parse --show-toplevel`/g;
const RUNS_NEXT_WORD =
  /^(\.|source|exec|env|sudo|time|timeout|[\d.]+[smh]?|nice|npx|uv|poetry|run|(ba|z|da|k|fi)?sh|python[\d.]*|node|tsx|deno|bun|ruby|perl|php|pwsh)$/;
const SCRIPT_NAME = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|<>()`])+/.source;
const ENTERED_FOLDER = new RegExp(`\\b(?:cd|pushd)\\s+(?:-\\S*\\s+)*(${WORD})`, "g");
const ASSIGNMENT = new RegExp(`(?<![\\w-])(\\w+)=(${WORD})`, "g");
/** After each of these a command begins. */
const KEYWORD = /^(if|then|elif|else|while|until|do|!|\{)$/;

type Position = "program" | "script" | "argument";

/** The folders that some sandbox mode of this project makes writable. */
export function exposedFolders({ cwd, project, sandboxPolicy, permissions }: Config): string[] {
  const granted = (permissions.profile?.entries ?? []).filter(({ access }) => access === "write");
  const extra = sandboxPolicy.type === "workspaceWrite" ? sandboxPolicy.writableRoots : [];
  return [project.root, cwd, "/tmp", tmpdir(), ...extra, ...granted.map(({ path }) => path)].map((path) =>
    realPath(path),
  );
}

/**
 * Absolute paths, whether or not a file is there: the agent could also make one. A sub-agent has the config of
 * its `root` too, since that may write where the sub-agent cannot.
 */
export function exposedScripts(
  command: string,
  config: Config,
  variables: Readonly<Record<string, string>>,
  root = config,
): string[] {
  const home = userFolder(config.options.env);
  const known: Record<string, string | undefined> = {
    ...config.options.env,
    ...variables,
    HOME: home,
    PWD: config.cwd,
  };
  const expand = (word: string): string =>
    word
      .replace(/["']/g, "")
      .replace(/^~(?=\/)/, () => home)
      .replace(/\$\{?(\w+)(:-[^}]*)?\}?/g, (whole, name: string) => known[name] ?? whole);
  const line = command.replace(REPOSITORY_ROOT, "${CLAUDE_PROJECT_DIR}");
  for (const [, name = "", value = ""] of line.matchAll(ASSIGNMENT)) known[name] = expand(value);

  const folders = [config.cwd];
  for (const [, folder = ""] of line.matchAll(ENTERED_FOLDER))
    folders.push(resolve(folders.at(-1) ?? config.cwd, expand(folder)));
  const pathsOf = (word: string): string[] => folders.map((folder) => resolve(folder, expand(word)));
  // A program can be started in more ways than a parser knows: by `xargs`, by `find`, in backticks.
  const mentioned = line.split(/[\s;&|<>()`]+/).filter((word) => word.includes("/"));
  const paths = [...scriptWords(line).flatMap(pathsOf), ...mentioned.flatMap(pathsOf).filter(isProgram)];
  return [...new Set(paths)].filter((path) => isExposed(path, config) || isExposed(path, root));
}

function isProgram(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}

/** A word counts if it is run, or has a script's ending. What is only redirected to does not. */
function scriptWords(command: string): string[] {
  const words: string[] = [];
  let position: Position = "program";
  let isRedirected = false;
  for (const [token] of command.matchAll(TOKEN)) {
    const word = token.replace(/["']/g, "");
    const isTarget: boolean = isRedirected;
    isRedirected = /^\d*>/.test(token);
    if (/^[;&|()\n]/.test(token) || (position === "program" && KEYWORD.test(token))) position = "program";
    else if (!(isTarget || /^(\d*[<>]|-|\w+=)/.test(token))) {
      words.push(...scriptsIn(token, position));
      position = position !== "argument" && RUNS_NEXT_WORD.test(basename(word)) ? "script" : "argument";
    }
  }
  return words;
}

function scriptsIn(token: string, position: Position): string[] {
  const word = token.replace(/["']/g, "");
  if (position === "program") return word.includes("/") ? [token] : [];
  if (SCRIPT_NAME.test(word) && !/^(\S+\s+)+[.~/$]/.test(word)) return [token];
  if (position === "argument" || RUNS_NEXT_WORD.test(word)) return [];
  // As after `sh -c`, a word with spaces is a command line of its own.
  return /\s/.test(word) ? scriptWords(word) : [token];
}

function isExposed(path: string, config: Config): boolean {
  const { homes, project, cwd } = config;
  const real = realPath(path);
  const exposed = exposedFolders(config);
  // A worktree lies in the home, and is writable all the same.
  const isOpenWithin = (home: string): boolean =>
    exposed.some(
      (folder) =>
        folder !== home && isInside(folder, home) && (isInside(path, folder) || isInside(real, folder)),
    );
  const shielded = [
    ...[realPath(homes.codex), realPath(homes.tiro)].filter((home) => !isOpenWithin(home)),
    ...(project.root === cwd ? PROTECTED_NAMES.map((name) => join(cwd, name)) : []),
  ];
  const isShielded = (place: string): boolean => shielded.some((folder) => isInside(place, folder));
  if (isShielded(path) && isShielded(real)) return false;
  // A link in a writable folder can be turned elsewhere, wherever it leads now.
  const steps = ancestors(path).map((step) => realPath(step));
  return exposed.some((folder) => steps.some((step) => isInside(step, folder)));
}
