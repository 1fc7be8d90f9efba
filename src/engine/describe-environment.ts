import type { Config } from "../config/config.ts";
import { openLocalEnvironment } from "../environment/local/local-environment.ts";
import { openRemoteEnvironment } from "../environment/remote/remote-environment.ts";
import type { Host } from "./host.ts";

export interface EnvironmentFacts {
  readonly cwd: string;
  /** The path of the user's shell there. */
  readonly shell: string;
}

/** Connects to the config's primary environment for as long as it takes to ask. */
export async function describeEnvironment(host: Host, config: Config): Promise<EnvironmentFacts> {
  const { environment: here, confinement } = openLocalEnvironment(config, host.env, host.installation);
  await here.close();
  const [choice] = config.environments;
  if (!choice?.remote) return { cwd: config.cwd, shell: here.shell };

  const { id, remote } = choice;
  const there = await openRemoteEnvironment({ id, remote, config, env: host.env, confinement, decide() {} });
  await there.environment.close();
  return { cwd: there.config.cwd, shell: there.environment.shell };
}
