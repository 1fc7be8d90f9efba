// `tiro app-server daemon`: a server in the background, on the socket in Tiro's home. Only these commands start one.
import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { waitAtMost } from "../../../base/async.ts";
import { TiroError } from "../../../base/errors.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../../../base/private-files.ts";
import { VERSION } from "../../../base/version.ts";
import { findHomes } from "../../../config/homes.ts";
import type { Engine } from "../../../engine/engine.ts";
import type { Arguments } from "../../cli/arguments.ts";
import { configRequest } from "../../cli/config-request.ts";
import { printJsonLine } from "../../terminal-text.ts";
import type { RemoteClient } from "../remote-client.ts";
import { controlFolder, socketPath } from "../transport/address.ts";
import { connectToDaemon, NO_DAEMON } from "./connect.ts";
import { DAEMON_FLAGS } from "./flags.ts";

const POLL_MS = 25;
const START_SECONDS = 60;
const DRAIN_SECONDS = 60;

const Diagnostics = v.object({
  process: v.object({ id: v.number() }),
  gauges: v.array(v.object({ name: v.string(), value: v.number() })),
});

interface Facts {
  readonly pid: number;
  readonly appServerVersion: string;
  readonly loadedThreads: number;
  readonly runningTurns: number;
}

export async function start(args: Arguments, engine: Engine): Promise<number> {
  const running = await ask();
  if (running) return report("alreadyRunning", running);
  checkConfig(args, engine);
  return report("started", await launch(args));
}

export async function restart(args: Arguments, engine: Engine): Promise<number> {
  checkConfig(args, engine);
  await shutDown(args);
  return report("restarted", await launch(args));
}

export async function stop(args: Arguments): Promise<number> {
  return report((await shutDown(args)) ? "stopped" : "notRunning");
}

export async function status(): Promise<number> {
  const running = await ask();
  return report(running ? "running" : "notRunning", running);
}

/** Codex's scripts learn from its exit code whether a daemon runs. */
export async function version(): Promise<number> {
  const running = await ask();
  if (!running) throw new TiroError(NO_DAEMON);
  return report("running", running);
}

function report(status: string, facts?: Facts): number {
  printJsonLine({ status, ...facts, socketPath: socketPath(undefined, process.env), cliVersion: VERSION });
  return 0;
}

/** A daemon has no terminal in which to complain of its flags. */
function checkConfig(args: Arguments, engine: Engine): void {
  engine.readConfig({ ...configRequest(args), cwd: homedir() });
}

async function ask(): Promise<Facts | undefined> {
  const client = await connectToDaemon();
  try {
    return client && (await factsOf(client));
  } finally {
    await client?.close();
  }
}

async function factsOf(client: RemoteClient): Promise<Facts> {
  const { process, gauges } = v.parse(Diagnostics, await client.call("server/diagnostics", {}));
  const gauge = (wanted: string): number => gauges.find(({ name }) => name === wanted)?.value ?? 0;
  return {
    pid: process.id,
    appServerVersion: client.serverVersion,
    loadedThreads: gauge("core.threads.live"),
    runningTurns: gauge("core.turns.active"),
  };
}

async function launch(args: Arguments): Promise<Facts> {
  const log = join(makePrivateFolder(controlFolder(process.env)), "daemon.log");
  const flags = DAEMON_FLAGS.flatMap((name) =>
    args.values(name).map((value) => (value === "" ? `--${name}` : `--${name}=${value}`)),
  );
  const command = [...process.argv.slice(1, 2), "app-server", "--listen", "unix://", ...flags];
  const output = openSync(log, "w", PRIVATE_FILE);
  // Not in this folder, which may be a project's, and may be removed.
  const child = spawn(process.execPath, command, {
    cwd: homedir(),
    env: withAbsoluteHomes(process.env),
    detached: true,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  let failure: string | undefined;
  child.on("error", ({ message }) => {
    failure = message;
  });
  child.on("exit", () => {
    failure = readFileSync(log, "utf8").trim() || "It gave no cause.";
  });

  for (let polls = (START_SECONDS * 1000) / POLL_MS; polls > 0; polls--) {
    // Read first: it may have failed only because another start was quicker.
    const cause = failure;
    const facts = await ask();
    if (facts) return facts;
    if (cause !== undefined) throw new TiroError(`The daemon did not start.\n${cause}`);
    await sleep(POLL_MS);
  }
  child.kill();
  throw new TiroError(`The daemon did not answer within ${START_SECONDS} seconds. See ${log}.`);
}

function withAbsoluteHomes(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { codex, tiro } = findHomes(env);
  return { ...env, ...(env.CODEX_HOME && { CODEX_HOME: codex }), ...(env.TIRO_HOME && { TIRO_HOME: tiro }) };
}

/** Through its socket and not by a signal, so that no other process can be hit. Returns whether one ran. */
async function shutDown(args: Arguments): Promise<boolean> {
  const client = await connectToDaemon();
  if (!client) return false;
  const { runningTurns } = await factsOf(client);
  if (runningTurns > 0 && !args.has("force")) {
    process.stderr.write(
      `Running turns get ${DRAIN_SECONDS} seconds to end. To interrupt them, add --force.\n`,
    );
    await client.call("tiro/server/stop", { interrupts: false });
    await waitAtMost(DRAIN_SECONDS * 1000, client.closed);
  }
  // It fails if the server is gone or going, which is what was wanted.
  await client.call("tiro/server/stop", { interrupts: true }).catch(() => {});
  await client.closed;
  return true;
}
