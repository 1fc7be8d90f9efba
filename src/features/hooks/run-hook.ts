// Runs one hook's command, outside the sandbox, with its event on stdin.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import { waitAtMost } from "../../base/async.ts";
import { describeError } from "../../base/errors.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { Config } from "../../config/config.ts";
import { userFolder } from "../../config/homes.ts";
import { refuseWritableShell, withoutWritable } from "../../environment/local/distrust.ts";
import { isPowerShell, shellArguments, userShell } from "../../environment/local/shells.ts";
import type { Hook } from "./hook.ts";
import { exposedFolders } from "./scripts.ts";

export const MAX_OUTPUT_CHARACTERS = 1024 * 1024;
/** A background job can hold the output open for good. */
const DRAIN_MS = 200;
const HAS_PROCESS_GROUPS = process.platform !== "win32";
const INTERRUPTED = "it was interrupted";
/** Such a program imports from the working folder first, so the agent's `json.py` would run in it. */
const INLINE_PYTHON = /\bpython[\d.]*(\s+-\w+)*\s+(-\w*c\b|-\s|<<)/;
const PLUGIN_VARIABLE = /\$\{((?:CLAUDE_)?PLUGIN_(?:ROOT|DATA))\}/g;
/** A shell reads it the same way inside any quotes, and outside them. */
const PLAIN_PATH = /^[\w@+./-]+$/;

export type Ran =
  { readonly code: number; readonly stdout: string; readonly stderr: string } | { readonly failure: string };

export function hookVariables(
  { source: { plugin } }: Pick<Hook, "source">,
  config: Config,
): Record<string, string> {
  const ofPlugin = plugin && {
    PLUGIN_ROOT: plugin.root,
    PLUGIN_DATA: plugin.dataFolder,
    CLAUDE_PLUGIN_ROOT: plugin.root,
    CLAUDE_PLUGIN_DATA: plugin.dataFolder,
  };
  return { CLAUDE_PROJECT_DIR: config.project.root, ...ofPlugin };
}

/** Plugins are written for Codex, which fills these in where the shell would not, as between single quotes. */
export function withPluginPaths(
  command: string,
  variables: Readonly<Record<string, string>>,
  shell: string,
): string {
  return command.replace(PLUGIN_VARIABLE, (written, name: string) => {
    const path = variables[name];
    if (path === undefined) return written;
    if (isPowerShell(shell)) return `\${env:${name}}`;
    return PLAIN_PATH.test(path) ? path : written;
  });
}

/** Without provider keys, and without a way to find programs where the agent can write. */
export function outsideSandbox(config: Config): { cwd: string; env: Record<string, string> } {
  const { env } = config.options;
  return {
    cwd: existsSync(config.cwd) ? config.cwd : userFolder(env),
    env: withoutWritable(config.shell.filterEnvironment(env), exposedFolders(config)),
  };
}

/** Never rejects. */
export async function runHook(hook: Hook, input: object, config: Config, signal: AbortSignal): Promise<Ran> {
  if (signal.aborted) return { failure: INTERRUPTED };
  try {
    return await run(hook, input, config, signal);
  } catch (error) {
    return { failure: `it could not start: ${describeError(error)}` };
  }
}

async function run(hook: Hook, input: object, config: Config, signal: AbortSignal): Promise<Ran> {
  const { cwd, env } = outsideSandbox(config);
  const shell = userShell(config.options.env, process.platform);
  refuseWritableShell(shell, cwd, exposedFolders(config));
  if (hook.source.plugin) makePrivateFolder(hook.source.plugin.dataFolder);
  const [program = shell, ...args] = shellArguments({
    shell,
    script: withPluginPaths(hook.command, hookVariables(hook, config), shell),
    startupFiles: "usual",
    hasKeyboard: false,
  });
  const forPython = INLINE_PYTHON.test(hook.command) && { PYTHONSAFEPATH: "1" };
  const variables = { ...env, ...forPython, ...hookVariables(hook, config) };
  const child = spawn(program, args, {
    cwd,
    env: variables,
    detached: HAS_PROCESS_GROUPS,
    windowsHide: true,
  });
  if (child.pid === undefined) throw await new Promise((resolve) => child.once("error", resolve));

  // A hook need not read its input.
  child.stdin.on("error", () => {}).end(JSON.stringify(input));
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  const closed = new Promise((resolve) => child.once("close", resolve));
  await waitAtMost(hook.timeoutSeconds * 1000, new Promise((resolve) => child.once("exit", resolve)), signal);
  const hasEnded = child.exitCode !== null || child.signalCode !== null;
  if (!hasEnded) process.kill(HAS_PROCESS_GROUPS ? -child.pid : child.pid, "SIGKILL");
  await waitAtMost(DRAIN_MS, closed);
  // On a busy machine the timer can fire before what is already in the pipe has been read.
  await new Promise((resolve) => setImmediate(resolve));
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();

  if (!hasEnded)
    return { failure: signal.aborted ? INTERRUPTED : `it timed out after ${hook.timeoutSeconds} s` };
  if (child.exitCode === null) return { failure: `${child.signalCode} ended it` };
  return { code: child.exitCode, stdout: stdout(), stderr: stderr() };
}

function collect(stream: Readable): () => string {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    if (text.length < MAX_OUTPUT_CHARACTERS) text += chunk;
  });
  return () => text.trim();
}
