// `tiro skills`.
import { resolve } from "node:path";
import type { Client } from "../../protocol/client.ts";
import { describeProblem, describeSkills } from "../../protocol/extensions/skills.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printWarning } from "../terminal-text.ts";
import { operand, print } from "./output.ts";

export async function list(args: Arguments, client: Client): Promise<number> {
  const result = await client.request("listSkills", { config: configRequest(args) });
  print(args, result, describeSkills(result.skills));
  for (const problem of result.problems) printWarning(describeProblem(problem));
  return 0;
}

export const enable = (args: Arguments, client: Client): Promise<number> => turn(true, args, client);
export const disable = (args: Arguments, client: Client): Promise<number> => turn(false, args, client);

async function turn(enabled: boolean, args: Arguments, client: Client): Promise<number> {
  const given = operand(args, "a skill's name or path");
  const skill = /[/\\]/.test(given) ? resolve(given) : given.replace(/^\$/, "");
  const result = await client.request("setSkillEnabled", { config: configRequest(args), skill, enabled });
  print(args, result, [`${skill} is ${result.enabled ? "on" : "off"}.`]);
  if (result.enabled !== enabled)
    printWarning("The change is saved, but a higher layer of the config overrules it.");
  return 0;
}
