import { win32 } from "node:path";
import type { Config } from "../../config/config.ts";
import type { Environment } from "../../environment/environment.ts";
import { ToolError } from "../tool.ts";

/** Of another machine only the shell that it reports is known to exist, so a call may name only that kind. */
export function chooseShell(named: string | undefined, { id, shell }: Environment, config: Config): string {
  if (!named) return shell;
  const isRemote = config.environments.some((each) => each.id === id && each.remote);
  if (!isRemote) return named;
  if (kindOf(named) === kindOf(shell)) return shell;
  throw new ToolError(
    `exec_command failed: the environment ${id} runs only ${kindOf(shell)}. Leave out \`shell\`, and start another from cmd if you need it.`,
  );
}

function kindOf(shell: string): string {
  return win32.basename(shell, ".exe");
}
