import { runToEnd } from "../run-to-end.ts";
import type { Obstacle, Sandbox, SandboxProbe } from "../sandbox.ts";
import { runTrial } from "../trial.ts";
import type { TrustedPrograms } from "../trusted-programs.ts";
import { type BubblewrapSetup, bubblewrapSandbox } from "./bubblewrap.ts";
import { installFix, namespaceFix, readSystemFile } from "./fixes.ts";
import { findLandlock, type Landlock, SINCE } from "./landlock.ts";
import { NetworkNamespace } from "./network-namespace.ts";
import { isSupportedProcessor, type Processor } from "./seccomp.ts";

interface Basics {
  readonly bash: string;
  readonly processor: Processor;
  readonly landlock: Promise<Landlock | undefined>;
}

/** All of a setup but its network, which no two threads share. */
type KnownSetup = Omit<BubblewrapSetup, "sharedNetwork">;

/** What probes have found, or are finding, by the paths of the programs that they ran. */
export type KnownSetups = Map<string, Promise<KnownSetup | undefined>>;

type Findings = SandboxProbe & { readonly setup?: BubblewrapSetup };

const PROBED_PROGRAMS = ["bash", "bwrap", "nsenter", "env", "perl"];

/** A sandbox with a network of its own. The trial is left out if the same programs have passed it. */
export async function probeLinux(programs: TrustedPrograms, known: KnownSetups): Promise<SandboxProbe> {
  const key = JSON.stringify(PROBED_PROGRAMS.map((name) => programs.find(name)));
  const earlier = known.get(key);
  if (earlier !== undefined) return (await reuse(await earlier, programs)) ?? probeAfresh(programs);

  const findings = probeAfresh(programs);
  const shareable = findings.then(withoutNetwork, () => undefined);
  known.set(key, shareable);
  // What was missing may be there for a later thread.
  if (!(await shareable)?.landlock) known.delete(key);
  return findings;
}

function withoutNetwork({ setup }: Findings): KnownSetup | undefined {
  if (!setup) return undefined;
  const { sharedNetwork, ...rest } = setup;
  return sharedNetwork && rest;
}

async function reuse(
  setup: KnownSetup | undefined,
  programs: TrustedPrograms,
): Promise<SandboxProbe | undefined> {
  const nsenter = programs.find("nsenter");
  if (!setup || !nsenter) return undefined;
  const sharedNetwork = await NetworkNamespace.create({ ...setup, nsenter });
  return sharedNetwork && { sandbox: bubblewrapSandbox({ ...setup, sharedNetwork }) };
}

/** Bubblewrap if it works, or else Landlock alone. */
async function probeAfresh(programs: TrustedPrograms): Promise<Findings> {
  const processor = process.arch;
  if (!isSupportedProcessor(processor)) {
    const cause = `the sandbox does not support ${processor} processors`;
    return { obstacle: { cause, fix: "Run Tiro in a container, and pass --sandbox external-sandbox" } };
  }
  const bash = programs.find("bash");
  if (!bash) return { obstacle: notFound("bash", "bash") };

  const basics = { bash, processor, landlock: findLandlock(programs.find("perl")) };
  const { setup, obstacle } = await probeBubblewrap(programs, basics);
  return setup
    ? { sandbox: bubblewrapSandbox(setup), setup }
    : { sandbox: await probeLandlock(basics), obstacle };
}

function notFound(program: string, packageName: string): Obstacle {
  return {
    cause: `${program} was not found outside the writable folders`,
    fix: installFix(packageName, readSystemFile),
  };
}

/** Runs the real command line once, and gives up optional parts of it until it works. */
async function probeBubblewrap(
  programs: TrustedPrograms,
  basics: Basics,
): Promise<{ setup: BubblewrapSetup; obstacle?: undefined } | { setup?: undefined; obstacle: Obstacle }> {
  const { bash, processor } = basics;
  const bwrap = programs.find("bwrap");
  if (!bwrap) return { obstacle: notFound("bwrap", "bubblewrap") };

  const nsenter = programs.find("nsenter");
  const [sharedNetwork, signalRestorer, landlock] = await Promise.all([
    nsenter === undefined ? undefined : NetworkNamespace.create({ bwrap, bash, nsenter }),
    findSignalRestorer(programs.find("env")),
    basics.landlock,
  ]);
  let setup: BubblewrapSetup = {
    bash,
    bwrap,
    processor,
    sharedNetwork,
    signalRestorer,
    landlock,
    mountsProc: true,
  };

  for (;;) {
    const sandbox = bubblewrapSandbox(setup);
    const { succeeded, complaint } = await runTrial(sandbox, bash);
    if (succeeded) return { setup };

    const simpler = withoutCulprit(setup, complaint);
    if (!simpler) {
      const isOld = /unknown option/i.test(complaint);
      const fix = isOld ? "Install bubblewrap 0.5 or newer" : namespaceFix(readSystemFile);
      return { obstacle: { cause: `bubblewrap cannot start (${complaint})`, fix } };
    }
    if (!simpler.sharedNetwork) sandbox.close();
    setup = simpler;
  }
}

function withoutCulprit(setup: BubblewrapSetup, complaint: string): BubblewrapSetup | undefined {
  if (setup.mountsProc && /mount proc/i.test(complaint)) return { ...setup, mountsProc: false };
  if (setup.landlock && /Landlock|perl/.test(complaint)) return { ...setup, landlock: undefined };
  return setup.sharedNetwork && { ...setup, sharedNetwork: undefined };
}

async function probeLandlock(basics: Basics): Promise<Sandbox | undefined> {
  const landlock = await basics.landlock;
  // An older Landlock would let a command empty any file of the user's.
  if (!landlock || landlock.version < SINCE.truncate) return undefined;
  const { landlockSandbox } = await import("./landlock-sandbox.ts");
  const sandbox = landlockSandbox(landlock, basics.processor);
  return (await runTrial(sandbox, basics.bash)).succeeded ? sandbox : undefined;
}

async function findSignalRestorer(env: string | undefined): Promise<string | undefined> {
  if (!env) return undefined;
  const argv = [env, "--default-signal=INT", "-S", `--unset=A -- B=\${A}`];
  const { stdout } = await runToEnd({ argv, env: { A: "one word" }, cwd: "/" });
  return stdout === "B=one word\n" ? env : undefined;
}
