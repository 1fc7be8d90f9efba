import { TiroError } from "../../base/errors.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import { type Launch, type Sandbox, type SandboxProbe, shortfallOf } from "../../sandbox/sandbox.ts";
import type { ProcessRequest, RunningProcess } from "../environment.ts";

export type LaunchOptions = Pick<ProcessRequest, "confinement" | "proxy" | "io">;

/** Starts programs on this machine, confined if asked, and sees to it that none outlives Tiro. */
export interface Launcher {
  probe(): Promise<SandboxProbe>;
  start(command: Launch, options: LaunchOptions, signal?: AbortSignal): Promise<RunningProcess>;
  close(): Promise<void>;
}

/** Throws if the machine cannot enforce `confinement`. */
export function sandboxFor(probe: SandboxProbe, confinement: Confinement): Sandbox {
  const shortfall = shortfallOf(probe, confinement);
  if (probe.sandbox && shortfall?.level !== "none") return probe.sandbox;
  throw new TiroError(`The command was not run, because ${shortfall?.detail}.`);
}
