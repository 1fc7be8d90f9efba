// The `tiro app-server` command.
import { findHomes } from "../../config/homes.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { servingOnStdio } from "../common/stdio-exit.ts";
import { Server } from "./server.ts";
import { parseAddress } from "./transport/address.ts";
import { secretFilesOf } from "./transport/exposure.ts";
import { serveStreams } from "./transport/stdio.ts";

// Signals often come in pairs, as from `timeout`, so only a later one cuts a drain short.
const INSISTENCE_MS = 1000;

export async function serve(args: Arguments, engine: Engine): Promise<number> {
  const url = args.value("listen") ?? "stdio://";
  if (args.has("stdio") && url !== "stdio://")
    throw new UsageError("--stdio and --listen cannot be used together.");
  const config = { ...configRequest(args), secretFiles: secretFilesOf(args) };
  const server = new Server({ engine, homes: findHomes(process.env), config });
  stopOnSignals(server);

  if (url === "stdio://") {
    await servingOnStdio(serveStreams(server, process.stdin, process.stdout));
    return 0;
  }
  const address = parseAddress(url, process.env);
  const { listen } = await import("./transport/listen.ts");
  const { chooseGuard } = await import("./transport/guard.ts");
  const guard = chooseGuard(args, address, process.env);
  const listener = await listen(server, address, guard);
  const { claimPort } = await import("./transport/own-ports.ts");
  const claim =
    guard.takesHomeToken && listener.bound ? await claimPort(listener.bound, process.env) : undefined;
  process.stderr.write(`Listening on ${listener.url}\n${guard.description}\n`);
  await server.stopped;
  claim?.release();
  await listener.close();
  return 0;
}

function stopOnSignals(server: Server): void {
  let drainBeganAt: number | undefined;
  const onSignal = (): void => {
    drainBeganAt ??= Date.now();
    void (Date.now() - drainBeganAt > INSISTENCE_MS ? server.stop() : server.drain());
  };
  process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
  process.on("SIGHUP", () => void server.stop());
}
