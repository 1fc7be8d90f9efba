// `tiro plugin marketplace`. Its JSON has Codex's shapes.
import type { Client } from "../../protocol/client.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printWarning } from "../terminal-text.ts";
import { operand, print } from "./output.ts";

export async function add(args: Arguments, client: Client): Promise<number> {
  const { notes = [], ...result } = await client.request("addMarketplace", {
    config: configRequest(args),
    source: operand(args, "a folder, OWNER/REPO or a git URL"),
    ref: args.value("ref"),
    sparsePaths: args.values("sparse"),
  });
  const done = result.alreadyAdded ? "You already have" : "Added";
  print(args, result, [
    `${done} the marketplace ${result.marketplaceName}. See its plugins with: tiro plugin list --available`,
    ...notes,
  ]);
  return 0;
}

export async function list(args: Arguments, client: Client): Promise<number> {
  const { marketplaces, problems } = await client.request("listPlugins", { config: configRequest(args) });
  const rows = marketplaces.map(({ name, root, origin }) => ({
    name,
    root,
    marketplaceSource: origin ?? undefined,
  }));
  const lines = marketplaces.map(({ name, root, origin }) => `${name}  ${origin?.source ?? root}`);
  const whenNone = "There are no marketplaces. Add one with: tiro plugin marketplace add SOURCE";
  print(args, { marketplaces: rows }, lines.length > 0 ? lines : [whenNone]);
  for (const { message } of problems) printWarning(message);
  return 0;
}

export async function upgrade(args: Arguments, client: Client): Promise<number> {
  const result = await client.request("upgradeMarketplaces", {
    config: configRequest(args),
    name: args.operands[0],
  });
  const lines = result.upgradedRoots.map((root) => `Upgraded ${root}`);
  print(args, result, result.selectedMarketplaces.length > 0 ? lines : ["No marketplace comes from git."]);
  for (const { marketplaceName, message } of result.errors) printWarning(`${marketplaceName}: ${message}`);
  return result.errors.length > 0 ? 1 : 0;
}

export async function remove(args: Arguments, client: Client): Promise<number> {
  const name = operand(args, "a marketplace's name");
  print(args, await client.request("removeMarketplace", { config: configRequest(args), name }), [
    `Removed the marketplace ${name}.`,
  ]);
  return 0;
}
