// It is loaded anyway. Unless that is said here, the bundler cuts what both use into more start-up chunks.
import "../../wiring.ts";
import { TiroError } from "../../base/errors.ts";
import { GREETING } from "../../environment/remote/greeting.ts";
import { CLIENT_METHODS, SERVER_METHODS } from "../../environment/remote/methods.ts";
import { Peer } from "../../environment/remote/peer.ts";
import { ServedEnvironment } from "./served-environment.ts";
import type { Client } from "./served-processes.ts";

/** Serves one client until it leaves or falls silent, and then ends every process that it started. */
export async function execServer(): Promise<number> {
  const { stdin, stdout } = process;
  if (process.platform === "win32")
    throw new TiroError("exec-server does not run on Windows. Run it in WSL.");
  if (stdin.isTTY) {
    throw new TiroError(
      "exec-server talks to another Tiro, and a terminal would garble that. Name it in the command of [environments.NAME], without -t.",
    );
  }

  const served = new ServedEnvironment(process.env, { distFolder: __dirname }, () => client);
  const left = new AbortController();
  const leave = (): void => left.abort();
  const client: Client = new Peer({
    own: SERVER_METHODS,
    theirs: CLIENT_METHODS,
    handlers: served.handlers,
    output: stdout,
    onSilence() {
      leave();
      // What is still to be written will never be read, and must not keep this process waiting.
      void served.close().then(() => process.exit(1));
    },
    onFault: (problem) => client.complain(problem),
  });

  stdout.write(GREETING);
  stdout.on("error", leave);
  stdin.on("data", (chunk: Buffer) => client.receive(chunk));
  stdin.on("end", leave).on("error", leave);
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.once(signal, leave);
  await new Promise((resolve) => left.signal.addEventListener("abort", resolve));

  await served.close();
  return 0;
}
