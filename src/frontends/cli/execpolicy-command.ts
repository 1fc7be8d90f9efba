import type { Engine } from "../../engine/engine.ts";
import { type Arguments, UsageError } from "./arguments.ts";

export async function execpolicyCheck(args: Arguments, engine: Engine): Promise<number> {
  const files = args.values("rules");
  if (files.length === 0 || args.operands.length === 0) {
    throw new UsageError("Name the rules and the command: tiro execpolicy check --rules FILE COMMAND...");
  }
  const result = await engine.checkRules(files, args.operands, args.has("resolve-host-executables"));
  process.stdout.write(`${JSON.stringify(result, undefined, args.has("pretty") ? 2 : undefined)}\n`);
  return 0;
}
