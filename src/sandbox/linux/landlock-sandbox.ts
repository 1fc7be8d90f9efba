// The weaker tier, for a machine without namespaces. Landlock can only add rights down a tree, so nothing inside
// a writable folder can be protected, and a denied path is hidden by granting everything around it.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../../base/paths.ts";
import { accessTo, type Confinement, type PathRule, settleRules } from "../confinement.ts";
import type { Launch, Sandbox, Shortfall } from "../sandbox.ts";
import { carriedVariables } from "./carried-environment.ts";
import { type Grant, type Landlock, landlockCommand, RIGHT, SCOPE, SINCE } from "./landlock.ts";
import { needsRootPowers } from "./root-powers.ts";
import { type Processor, seccompFilter } from "./seccomp.ts";
import { ownSocketsPlan, type SocketPlan } from "./unix-sockets.ts";

const READ = RIGHT.execute | RIGHT.readFile;
const WRITE = RIGHT.writeFile | RIGHT.truncate | RIGHT.changeFolder | RIGHT.refer;
const DAC_OVERRIDE_AND_FOWNER = (1 << 1) | (1 << 3);

// The rest of /dev has the disks, and the user's other terminals.
const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
const SHARED_MEMORY = "/dev/shm";

// For /dev/stdout and its kin, which lead to a terminal or to a pipe in Tiro's home.
const STANDARD_STREAMS: readonly Grant[] = [
  { on: 0, rights: READ },
  { on: 1, rights: WRITE },
  { on: 2, rights: WRITE },
];

export function landlockSandbox(landlock: Landlock, processor: Processor): Sandbox {
  return {
    name: "Landlock",
    needsPlaceholders: false,
    listen: undefined,
    shortfall: (confinement) => shortfall(confinement, landlock),
    wrap(command, confinement): Launch {
      const { unix, ruleset: sockets }: SocketPlan =
        confinement.unixSockets === "all" ? { unix: "all" } : ownSocketsPlan(confinement, landlock.version);
      const signals = landlock.version >= SINCE.scopes ? SCOPE.signals : 0;
      const ruleset = {
        handled: READ | WRITE | (sockets?.handled ?? 0),
        // With no network namespace, the machine's abstract sockets are in reach whatever the network.
        scoped: signals | (sockets ? SCOPE.abstractSockets : 0),
        grants: [...fileGrants(confinement), ...STANDARD_STREAMS, ...(sockets?.grants ?? [])],
      };
      const lockdown = {
        processor,
        filter: seccompFilter(processor, { internet: confinement.network === "open", unix }),
        capabilities: needsRootPowers([command.cwd, ...confinement.workspaces]) ? DAC_OVERRIDE_AND_FOWNER : 0,
      };
      return {
        argv: [...landlockCommand(landlock, ruleset, lockdown), ...command.argv],
        env: Object.fromEntries(carriedVariables(command)),
        cwd: command.cwd,
      };
    },
    close() {},
  };
}

function shortfall(confinement: Confinement, { version }: Landlock): Shortfall {
  if (confinement.hasDeniedReads || confinement.deniedGlobs.length > 0) {
    return { level: "none", detail: "Landlock alone cannot enforce the denied reads in your settings" };
  }
  const roots = confinement.rules.filter((rule) => rule.access === "write").map((rule) => rule.path);
  const exposed = deniedPaths(confinement.rules).find((path) => roots.some((root) => isInside(path, root)));
  if (exposed) {
    return {
      level: "none",
      detail: `Landlock alone cannot hide ${exposed}, which lies in a writable folder`,
    };
  }

  const gaps = [
    roots.length > 0 && "protected paths in writable folders, such as .git and .tiro, stay writable",
    "the modes and times of files outside can be changed",
    version < SINCE.scopes && "your other processes can be signalled",
    confinement.network === "off" && "loopback is off too",
    confinement.network === "proxy" && "the network is off, allowed hosts and loopback included",
  ];
  return { level: "weaker", detail: `with Landlock alone, ${gaps.filter(Boolean).join(", and ")}` };
}

function deniedPaths(rules: readonly PathRule[]): string[] {
  return rules.filter((rule) => rule.access === "deny").map((rule) => rule.path);
}

function fileGrants(confinement: Confinement): Grant[] {
  const holdsSecrets = deniedPaths(confinement.rules).some((path) => isInside(path, SHARED_MEMORY));
  const devices = holdsSecrets ? DEVICES : [...DEVICES, SHARED_MEMORY];
  const rules = settleRules([
    { path: "/", access: accessTo(confinement, "/") },
    { path: "/dev", access: "deny" },
    ...devices.map((path): PathRule => ({ path, access: "write" })),
    ...confinement.rules,
  ]);
  return rules.flatMap(({ path, access }): Grant[] => {
    if (access === "deny") return [];
    if (access === "write") return [{ on: path, rights: READ | WRITE }];
    return partsAround(deniedPaths(rules), path).map((on) => ({ on, rights: READ }));
  });
}

/** The largest files and folders that together make up `path` without any of `denied`. */
function partsAround(denied: readonly string[], path: string): string[] {
  if (denied.includes(path)) return [];
  if (!denied.some((inner) => isInside(inner, path))) return [path];
  try {
    return readdirSync(path).flatMap((name) => partsAround(denied, join(path, name)));
  } catch {
    // A folder that is missing, or that Tiro cannot list, stays closed.
    return [];
  }
}
