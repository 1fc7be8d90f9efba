import type { Confinement } from "./confinement.ts";
import { type Finished, runToEnd } from "./run-to-end.ts";
import type { Sandbox } from "./sandbox.ts";

// It has a mask, which takes an option that bubblewrap lacks before 0.5.
const TRIAL: Confinement = {
  rules: [{ path: "/tmp", access: "deny" }],
  workspaces: [],
  links: [],
  deniedGlobs: [],
  globScanMaxDepth: undefined,
  hasDeniedReads: false,
  network: "off",
  unixSockets: "own",
};

/** Runs a command that does nothing, by the real command line. */
export function runTrial(sandbox: Sandbox, bash: string): Promise<Finished> {
  return runToEnd(sandbox.wrap({ argv: [bash, "--norc", "-c", ":"], env: {}, cwd: "/" }, TRIAL));
}
