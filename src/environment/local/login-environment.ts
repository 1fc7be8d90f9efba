// A login profile can take longer than the command that follows it, so it is run once and its result is kept.
import { delimiter } from "node:path";
import { waitAtMost } from "../../base/async.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import type { Launcher } from "./launcher.ts";

const CAPTURE_TIMEOUT_MS = 15_000;
const MAX_CAPTURE_BYTES = 4 * 1024 * 1024;
const FENCE = "--tiro-environment--";
const OF_ONE_PROCESS = /^(PWD|OLDPWD|SHLVL|_)$/;

type Variables = Readonly<Record<string, string>>;

/** The captures that are running now, by all that goes into each. */
export type LoginCaptures = Map<string, Promise<Variables | undefined>>;

/** Joins a capture with the same inputs. One that has ended is not used again, since the profile may change. */
export async function captureTogether(
  running: LoginCaptures,
  inputs: readonly unknown[],
  capture: () => Promise<Variables | undefined>,
): Promise<Variables | undefined> {
  const key = JSON.stringify(inputs);
  const joined = running.get(key);
  // It fails if its thread is closed meanwhile.
  if (joined !== undefined) return (await joined.catch(() => undefined)) ?? capture();
  const captured = capture().finally(() => running.delete(key));
  running.set(key, captured);
  return captured;
}

/**
 * The variables that `shell` has after its login profile; undefined if it does not tell. The profile runs under
 * the confinement of the commands that will get them, since it may start programs from the workspace.
 */
export async function captureLoginEnvironment(
  launcher: Launcher,
  shell: string,
  { env, cwd }: Omit<Launch, "argv">,
  confinement: Confinement | undefined,
): Promise<Variables | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  const onOutput = (chunk: Buffer): void => {
    size += chunk.length;
    if (size <= MAX_CAPTURE_BYTES) chunks.push(chunk);
  };
  const script = `printf %s ${FENCE} && env -0 && printf %s ${FENCE}`;
  const login = { argv: [shell, "-lc", script], env, cwd };
  const running = await launcher.start(login, { confinement, io: { type: "pipe", onOutput } });

  let hasExited = false;
  const exited = running.exited.then(() => {
    hasExited = true;
  });
  await waitAtMost(CAPTURE_TIMEOUT_MS, exited);
  if (!hasExited) running.kill();

  const [, listing, after] = Buffer.concat(chunks).toString().split(FENCE);
  if (listing === undefined || after === undefined) return undefined;
  const captured = parseListing(listing);
  return { ...captured, PATH: mergePaths(captured.PATH, env.PATH) };
}

function parseListing(listing: string): Variables {
  const variables = listing.split("\0").flatMap((entry): [string, string][] => {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
    return name === undefined || OF_ONE_PROCESS.test(name) ? [] : [[name, value]];
  });
  return Object.fromEntries(variables);
}

/** Some profiles reset PATH, which would undo the virtual environment or Node version that the user has chosen. */
function mergePaths(afterLogin: string | undefined, inherited: string | undefined): string {
  const kept = inherited?.split(delimiter) ?? [];
  const added = (afterLogin?.split(delimiter) ?? []).filter((folder) => !kept.includes(folder));
  return [...added, ...kept].join(delimiter);
}
