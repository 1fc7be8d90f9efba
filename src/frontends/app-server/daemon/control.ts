// Starts, asks and stops the daemon: a server in the background, on the socket in Tiro's home.
import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { waitAtMost } from "../../../base/async.ts";
import { TiroError } from "../../../base/errors.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../../../base/private-files.ts";
import { findHomes } from "../../../config/homes.ts";
import type { RemoteClient } from "../remote-client.ts";
import { controlFolder } from "../transport/address.ts";
import { connectToDaemon } from "./connect.ts";

const POLL_MS = 25;
const START_SECONDS = 60;
const DRAIN_SECONDS = 60;

const Diagnostics = v.object({
  process: v.object({ id: v.number() }),
  gauges: v.array(v.object({ name: v.string(), value: v.number() })),
});

export interface Facts {
  readonly pid: number;
  readonly appServerVersion: string;
  readonly loadedThreads: number;
  readonly runningTurns: number;
}

/** Undefined if none is running. */
export async function askDaemon(): Promise<Facts | undefined> {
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

export async function launchDaemon(flags: readonly string[]): Promise<Facts> {
  const log = join(makePrivateFolder(controlFolder(process.env)), "daemon.log");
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
    const facts = await askDaemon();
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
export async function stopDaemon(interrupts: boolean, onDrain: (notice: string) => void): Promise<boolean> {
  const client = await connectToDaemon();
  if (!client) return false;
  const { runningTurns } = await factsOf(client);
  if (runningTurns > 0 && !interrupts) {
    onDrain(`Running turns get ${DRAIN_SECONDS} seconds to end.`);
    await client.call("tiro/server/stop", { interrupts: false });
    await waitAtMost(DRAIN_SECONDS * 1000, client.closed);
  }
  // It fails if the server is gone or going, which is what was wanted.
  await client.call("tiro/server/stop", { interrupts: true }).catch(() => {});
  await client.closed;
  return true;
}
