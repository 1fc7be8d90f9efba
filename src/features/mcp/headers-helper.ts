// Runs a server's `http_headers_helper`. Like a stdio server, it runs outside the sandbox.
import { exec } from "node:child_process";
import * as v from "valibot";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { userFolder } from "../../config/homes.ts";
import { mapOf, text } from "../../config/schema.ts";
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
  const limits = {
    timeout: TIMEOUT_SEC * 1000,
    maxBuffer: LONGEST_OUTPUT_KIB * 1024,
    killSignal: "SIGKILL",
  } as const;

  const output = await new Promise<string>((resolve, reject) => {
    const child = exec(script, { cwd, env, signal, windowsHide: true, ...limits }, (error, stdout) =>
      error ? reject(failure(howItFailed(error))) : resolve(stdout),
    );
    child.stdin?.end();
  });
  const headers = v.safeParse(v.pipe(v.string(), v.parseJson(), mapOf(text)), output);
  if (headers.success) return headers.output;
  throw failure("did not print one JSON object of strings");
}

function pathsIn(script: string): string[] {
  const words = script.match(/"[^"]*"|'[^']*'|[^\s"';&|<>()=]+/g) ?? [];
  return words.map((word) => word.replace(/^["']|["']$/g, "")).filter((word) => word.includes("/"));
}

function howItFailed(error: Error & { code?: unknown; killed?: boolean; signal?: unknown }): string {
  if (errorCode(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
    return `printed more than ${LONGEST_OUTPUT_KIB} KiB`;
  if (errorCode(error)) return `could not be run (${describeError(error)})`;
  return error.killed ? `did not finish in ${TIMEOUT_SEC} s` : `ended with ${error.code ?? error.signal}`;
}

function failure(what: string): TiroError {
  return new TiroError(`its http_headers_helper ${what}. Run it yourself, in your home folder, to see why`);
}
