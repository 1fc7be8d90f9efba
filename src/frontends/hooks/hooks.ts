// `tiro hooks list` and `tiro hooks trust`.
import type { Engine } from "../../engine/engine.ts";
import { chosenKeys, hooksAsText } from "../../protocol/extensions/hook-text.ts";
import type { HookListing } from "../../protocol/extensions/hooks.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printJsonLine, printWarning } from "../terminal-text.ts";

export async function listHooks(args: Arguments, engine: Engine): Promise<number> {
  return print(await engine.request("listHooks", { config: configRequest(args) }), args);
}

export async function trustHooks(args: Arguments, engine: Engine): Promise<number> {
  const config = configRequest(args);
  const { hooks } = await engine.request("listHooks", { config });
  const keys = chosenKeys(hooks, args.has("all") ? ["all"] : args.operands);
  return print(await engine.request("trustHooks", { config, keys }), args);
}

function print({ hooks, warnings }: HookListing, args: Arguments): number {
  warnings.forEach(printWarning);
  if (args.has("json")) printJsonLine({ hooks });
  else process.stdout.write(`${hooksAsText(hooks)}\n`);
  return 0;
}
