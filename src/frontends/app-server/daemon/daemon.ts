// The commands of `tiro app-server daemon`.
import { homedir } from "node:os";
import { TiroError } from "../../../base/errors.ts";
import { VERSION } from "../../../base/version.ts";
import type { Engine } from "../../../engine/engine.ts";
import type { Arguments } from "../../cli/arguments.ts";
import { configRequest } from "../../cli/config-request.ts";
import { printJsonLine } from "../../terminal-text.ts";
import { socketPath } from "../transport/address.ts";
import { NO_DAEMON } from "./connect.ts";
import { askDaemon, type Facts, launchDaemon, stopDaemon } from "./control.ts";
import { DAEMON_FLAGS } from "./flags.ts";

export async function start(args: Arguments, engine: Engine): Promise<number> {
  const running = await askDaemon();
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
  const running = await askDaemon();
  return report(running ? "running" : "notRunning", running);
}

/** Codex's scripts learn from its exit code whether a daemon runs. */
export async function version(): Promise<number> {
  const running = await askDaemon();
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

function launch(args: Arguments): Promise<Facts> {
  const flags = DAEMON_FLAGS.flatMap((name) =>
    args.values(name).map((value) => (value === "" ? `--${name}` : `--${name}=${value}`)),
  );
  return launchDaemon(flags);
}

function shutDown(args: Arguments): Promise<boolean> {
  return stopDaemon(args.has("force"), (notice) =>
    process.stderr.write(`${notice} To interrupt them, add --force.\n`),
  );
}
