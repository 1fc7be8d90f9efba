import type { Config, ProcessEnv } from "../../config/config.ts";
import { userFolder } from "../../config/homes.ts";
import { type ResolvedPolicy, resolvePolicy } from "../../sandbox/resolve-policy.ts";
import type { Environment } from "../environment.ts";
import { type Installation, ownCode } from "./installation.ts";
import { localFiles } from "./local-files.ts";
import type { LocalProcesses } from "./local-processes.ts";
import { userShell } from "./shells.ts";

export interface OpenedEnvironment extends ResolvedPolicy {
  readonly environment: Environment;
}

/** This machine. Nothing that runs processes is loaded until a command needs it. */
export function openLocalEnvironment(
  config: Config,
  env: ProcessEnv,
  installation: Installation,
): OpenedEnvironment {
  const resolved = resolvePolicy(config, env, ownCode(installation, config.cwd));
  let loaded: Promise<LocalProcesses> | undefined;
  const processes = (): Promise<LocalProcesses> => {
    const setup = { config, env, installation, confinement: resolved.confinement };
    loaded ??= import("./local-processes.ts").then(({ LocalProcesses }) => new LocalProcesses(setup));
    return loaded;
  };

  const environment: Environment = {
    files: localFiles,
    userHome: userFolder(env),
    shell: userShell(env, process.platform),
    enforcement: async (confinement) => (await processes()).enforcement(confinement),
    spawn: async (request, signal) => (await processes()).spawn(request, signal),
    close: async () => (await loaded)?.close(),
  };
  return { ...resolved, environment };
}
