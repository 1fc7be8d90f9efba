// Runs the program that prints a provider's token. It runs outside the sandbox, so nothing of the workspace may.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import type { Readable } from "node:stream";
import { waitAtMost } from "../../base/async.ts";
import { describeError, isMissing } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import type { ProcessEnv, TokenCommand } from "../../config/config.ts";
import { isOutOfReach } from "../../sandbox/trusted-programs.ts";
import { Fault } from "../fault.ts";

const LONGEST_OUTPUT = 64 * 1024;
/** A daemon that the program has started may hold its pipes open for ever. */
const DRAIN_MS = 200;
const TOKEN = /^[\x21-\x7e]+$/;
/** A program that fails may already have logged a token that it never printed. */
const LIKE_A_TOKEN = /(?=[\w.+~=-]*\d)[\w.+~=-]{16,}/g;
const RUN_IT_YOURSELF = "Run it yourself to see why, and check the provider's auth settings.";

export interface GuardedCommand extends TokenCommand {
  /** Where the thread's sandboxed commands can write. */
  readonly writableRoots?: readonly string[];
}

/** Throws a `Fault`, or the signal's reason. */
export async function runTokenCommand(
  auth: GuardedCommand,
  env: ProcessEnv,
  signal: AbortSignal,
): Promise<string> {
  const timeLimit = AbortSignal.timeout(auth.timeoutMs);
  let finished: Finished;
  try {
    finished = await run(auth, env, AbortSignal.any([signal, timeLimit]));
  } catch (error) {
    signal.throwIfAborted();
    if (timeLimit.aborted) {
      const advice = "If it is only slow, raise the provider's auth.timeout_ms.";
      throw tokenFault(auth, `did not finish in ${auth.timeoutMs / 1000} s`, advice);
    }
    const advice = "Check the provider's auth.command and auth.cwd.";
    if (isMissing(error)) throw tokenFault(auth, `was not found, or its folder ${auth.cwd} was not`, advice);
    throw tokenFault(auth, "could not be started", advice, describeError(error));
  }

  const { ending, stdout, stderr } = finished;
  const token = stdout.trim();
  if (ending === 0 && TOKEN.test(token) && stdout.length <= LONGEST_OUTPUT) return token;
  if (ending === 0 && token !== "") {
    throw tokenFault(auth, "printed more than a token", "Have it print the token alone, on one line.");
  }
  const what = ending === 0 ? "printed no token" : `ended with ${ending}`;
  const complaint = token === "" ? stderr : stderr.replaceAll(token, "[redacted]");
  throw tokenFault(auth, what, RUN_IT_YOURSELF, complaint.slice(0, 2000).replace(LIKE_A_TOKEN, "[redacted]"));
}

interface Finished {
  /** The exit code, or the name of a signal. */
  readonly ending: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

async function run(auth: GuardedCommand, env: ProcessEnv, signal: AbortSignal): Promise<Finished> {
  signal.throwIfAborted();
  const child = spawn(auth.command, auth.args, {
    cwd: auth.cwd,
    env: { ...env, PATH: trustedPath(env.PATH, auth) },
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  const stdout = collect(child.stdout);
  const stderr = collect(child.stderr);
  const closed = new Promise((resolve) => child.once("close", resolve));
  try {
    const [code, killedBy] = await once(child, "exit", { signal });
    await waitAtMost(DRAIN_MS, closed);
    return { ending: code ?? killedBy, stdout: stdout(), stderr: stderr() };
  } finally {
    child.on("error", () => {});
    if (child.pid !== undefined) child.kill("SIGKILL");
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

/**
 * `npx` and virtual environments put folders of the project on PATH. A user's own `cwd` inside it trusts them,
 * unless sandboxed commands can write there.
 */
function trustedPath(
  searchPath: string | undefined,
  { cwd, writableRoots = [] }: GuardedCommand,
): string | undefined {
  const project = realPath(process.cwd());
  const distrusted = isInside(realPath(cwd), project) ? writableRoots : [project, ...writableRoots];
  const folders = searchPath?.split(delimiter).filter((folder) => isOutOfReach(folder, distrusted));
  return folders?.join(delimiter) || undefined;
}

function collect(stream: Readable): () => string {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    if (text.length <= LONGEST_OUTPUT) text += chunk;
  });
  return () => text;
}

/** Its arguments stay out of the message, since they may hold a secret. */
function tokenFault({ command }: TokenCommand, what: string, advice: string, words?: string): Fault {
  const details = { what: `was not sent: the token command ${command} ${what}`, words, advice };
  return new Fault({ kind: "rejected" }, details);
}
