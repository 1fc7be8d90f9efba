import type { Launch } from "../sandbox.ts";

/** The command's variables under neutral names, so that none (LD_PRELOAD, say) acts before it is confined. */
export function carriedEnvironment({ env, cwd }: Launch): Record<string, string> {
  const variables = Object.entries({ ...env, PWD: cwd });
  return Object.fromEntries(
    variables.map(([name, value], index) => [`TIRO_CARRIED_${index}`, `${name}=${value}`]),
  );
}
