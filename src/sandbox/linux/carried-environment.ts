import type { Launch } from "../sandbox.ts";

type Variable = [name: string, value: string];

export function variablesOf({ env, cwd }: Launch): Variable[] {
  return [...Object.entries(env).filter(([name]) => name !== "PWD"), ["PWD", cwd]];
}

/** The command's variables under neutral names, so that none (LD_PRELOAD, say) acts before it is confined. */
export function carriedVariables(command: Launch): Variable[] {
  return variablesOf(command).map(([name, value], index) => [`TIRO_CARRIED_${index}`, `${name}=${value}`]);
}
