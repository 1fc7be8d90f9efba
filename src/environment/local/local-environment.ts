import { once } from "../../base/async.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import { LOCAL } from "../../config/environments.ts";
import { userFolder } from "../../config/homes.ts";
import { type ResolvedPolicy, resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { widen } from "../../sandbox/widen.ts";
import type { Environment, Files } from "../environment.ts";
import { commitPatch } from "./commit-patch.ts";
import { patchRecordsIn } from "./cut-patches.ts";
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
  resolved: ResolvedPolicy = resolvePolicy(config, env, ownCode(installation, config.cwd)),
): OpenedEnvironment {
  let loaded: Promise<LocalProcesses> | undefined;
  const processes = (): Promise<LocalProcesses> => {
    const setup = { config, env, installation, confinement: resolved.confinement };
    loaded ??= import("./local-processes.ts").then(({ LocalProcesses }) => new LocalProcesses(setup));
    return loaded;
  };

  const environment: Environment = {
    id: LOCAL,
    platform: process.platform,
    files: recordedFiles(config.homes.tiro),
    userHome: userFolder(env),
    shell: userShell(env, process.platform),
    enforcement: async (confinement) => (await processes()).enforcement(confinement),
    widen: async (confinement, grant) => widen(confinement, grant),
    findDenial: async (evidence) => (await processes()).findDenial(evidence),
    spawn: async (request, signal) => (await processes()).spawn(request, signal),
    checkpoints: once(async () =>
      (await import("../checkpoints/open.ts")).openCheckpoints(config.homes.tiro, env),
    ),
    close: async () => (await loaded)?.close(),
  };
  return { ...resolved, environment };
}

/** Files whose patches leave a record while they are under way. */
function recordedFiles(tiroHome: string): Files {
  const recorder = once(
    async () => new (await import("./patch-record.ts")).PatchRecorder(patchRecordsIn(tiroHome)),
  );
  return {
    ...localFiles,
    commit: async (edits, confinement) => commitPatch(edits, confinement, await recorder()),
  };
}
