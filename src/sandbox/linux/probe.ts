import type { Confinement } from "../confinement.ts";
import { runToEnd } from "../run-to-end.ts";
import type { SandboxProbe } from "../sandbox.ts";
import type { TrustedPrograms } from "../trusted-programs.ts";
import { type BubblewrapSetup, bubblewrapSandbox } from "./bubblewrap.ts";
import { NetworkNamespace } from "./network-namespace.ts";
import { seccompFilter } from "./seccomp.ts";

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

const INSTALL_HINT = "Install the bubblewrap package (apt, dnf, pacman or apk), version 0.5 or newer";
const NAMESPACE_HINT =
  "It needs unprivileged user namespaces. On Ubuntu 24.04, load the AppArmor profile bwrap-userns-restrict; " +
  "in a container that is itself the sandbox, pass --sandbox external-sandbox";

/** Runs the real command line once, and gives up optional parts of it until it works. */
export async function probeBubblewrap(programs: TrustedPrograms): Promise<SandboxProbe> {
  const bash = programs.find("bash");
  const bwrap = programs.find("bwrap");
  const filter = seccompFilter(process.arch);
  if (!filter) return { problem: `the sandbox does not support ${process.arch} processors` };
  if (!bash) return { problem: "the sandbox needs bash, outside every writable folder. Install it" };
  if (!bwrap) return { problem: `bwrap was not found outside the writable folders. ${INSTALL_HINT}` };

  const [sharedNetwork, signalRestorer] = await Promise.all([
    openSharedNetwork(programs.find("nsenter"), bwrap, bash),
    findSignalRestorer(programs.find("env")),
  ]);
  let setup: BubblewrapSetup = { bash, bwrap, filter, sharedNetwork, signalRestorer, mountsProc: true };

  for (;;) {
    const sandbox = bubblewrapSandbox(setup);
    const trial = await runToEnd(
      sandbox.wrap({ argv: [bash, "--norc", "-c", ":"], env: {}, cwd: "/" }, TRIAL),
    );
    if (trial.succeeded) return { sandbox };

    if (setup.mountsProc && /mount proc/i.test(trial.complaint)) {
      setup = { ...setup, mountsProc: false };
    } else if (setup.sharedNetwork) {
      sandbox.close();
      setup = { ...setup, sharedNetwork: undefined };
    } else {
      const hint = /unknown option/i.test(trial.complaint) ? INSTALL_HINT : NAMESPACE_HINT;
      return { problem: `bubblewrap cannot start (${trial.complaint}). ${hint}` };
    }
  }
}

async function openSharedNetwork(
  nsenter: string | undefined,
  bwrap: string,
  bash: string,
): Promise<BubblewrapSetup["sharedNetwork"]> {
  if (!nsenter) return undefined;
  const namespace = await NetworkNamespace.create(bwrap, bash);
  return namespace && { nsenter, namespace };
}

async function findSignalRestorer(env: string | undefined): Promise<string | undefined> {
  if (!env) return undefined;
  const { succeeded } = await runToEnd({ argv: [env, "--default-signal=INT"], env: {}, cwd: "/" });
  return succeeded ? env : undefined;
}
