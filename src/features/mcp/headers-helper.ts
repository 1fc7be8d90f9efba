// Runs a server's `http_headers_helper`. Like a stdio server, it runs outside the sandbox.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import * as v from "valibot";
import { abortable } from "../../base/async.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import { userFolder } from "../../config/homes.ts";
import { mapOf, text } from "../../config/schema.ts";
import { signalGroup } from "../../environment/local/janitor.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import { launchOf, refuseReplaceable } from "./program.ts";
import type { ServerSettings } from "./settings.ts";
import type { Surroundings } from "./surroundings.ts";

const TIMEOUT_SEC = 10;
const LONGEST_OUTPUT_KIB = 64;

/** No error repeats the command or what it printed, since either may hold a token. */
export async function runHeadersHelper(
  { values, isUsersOwn }: ServerSettings,
  around: Surroundings,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const { http_headers_helper: script, http_headers_helper_env_vars: envVars = [] } = values;
  if (script === undefined) return {};
  // Not in the workspace, from which `npx`, `python -m` or a relative path would take their code.
  const cwd = userFolder(around.env);
  if (!isUsersOwn) refuseReplaceable(pathsIn(script), cwd, around);
  const { env } = launchOf(
    { type: "stdio", command: "/bin/sh", args: [], env: null, envVars, cwd },
    true,
    around,
  );
  const output = await outputOf(script, { cwd, env }, signal);
  const headers = v.safeParse(v.pipe(v.string(), v.parseJson(), mapOf(text)), output);
  if (headers.success) return headers.output;
  throw failure("did not print one JSON object of strings");
}

function pathsIn(script: string): string[] {
  const words = script.match(/"[^"]*"|'[^']*'|[^\s"';&|<>()=]+/g) ?? [];
  return words.map((word) => word.replace(/^["']|["']$/g, "")).filter((word) => word.includes("/"));
}

async function outputOf(
  script: string,
  place: Pick<Launch, "cwd" | "env">,
  signal: AbortSignal,
): Promise<string> {
  const timeLimit = AbortSignal.timeout(TIMEOUT_SEC * 1000);
  const child = spawn(script, {
    ...place,
    shell: true,
    // In a group of its own, so that a failure ends what the shell has started too.
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "ignore"],
    windowsHide: true,
  });
  try {
    const [output, [code, killedBy]] = await abortable(
      Promise.all([readBounded(child.stdout), once(child, "exit")]),
      AbortSignal.any([signal, timeLimit]),
    );
    if (code !== 0) throw failure(`ended with ${code ?? killedBy}`);
    return output;
  } catch (error) {
    if (child.pid !== undefined && !signalGroup(child.pid, "SIGKILL")) child.kill("SIGKILL");
    child.stdout.destroy();
    signal.throwIfAborted();
    if (error instanceof TiroError) throw error;
    throw failure(
      timeLimit.aborted ? `did not finish in ${TIMEOUT_SEC} s` : `could not be run (${describeError(error)})`,
    );
  }
}

async function readBounded(stream: Readable): Promise<string> {
  let output = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    output += chunk;
    if (output.length > LONGEST_OUTPUT_KIB * 1024)
      throw failure(`printed more than ${LONGEST_OUTPUT_KIB} KiB`);
  }
  return output;
}

function failure(what: string): TiroError {
  return new TiroError(`its http_headers_helper ${what}. Run it yourself, in your home folder, to see why`);
}
