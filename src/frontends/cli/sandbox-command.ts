import type { Engine } from "../../engine/engine.ts";
import { printWarning } from "../terminal-text.ts";
import { type Arguments, UsageError } from "./arguments.ts";
import { configRequest } from "./config-request.ts";

export async function sandboxCommand(args: Arguments, engine: Engine): Promise<number> {
  if (args.operands.length === 0) throw new UsageError("Name the command to run: tiro sandbox -- COMMAND...");
  const config = engine.readConfig({ ...configRequest(args), readOnlyByDefault: true });

  // Ctrl-C is for the command, which may want to go on after it.
  const interrupted = new AbortController();
  process.on("SIGINT", () => interrupted.abort());
  return engine.runSandboxed(config, args.operands, printWarning, interrupted.signal);
}
