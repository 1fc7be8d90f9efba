import closeDescriptors from "../close-descriptors.bash";
import { accessTo, type Confinement } from "../confinement.ts";
import type { Launch, Sandbox, Shortfall } from "../sandbox.ts";
import awaitOrders from "./await-orders.bash";
import { carriedEnvironment } from "./carried-environment.ts";
import { type Landlock, landlockCommand, RIGHT, SCOPE, SINCE } from "./landlock.ts";
import { mountArguments, rootArguments } from "./mounts.ts";
import type { NetworkNamespace } from "./network-namespace.ts";
import { ordersFor } from "./orders.ts";
import { needsRootPowers } from "./root-powers.ts";
import { type Processor, seccompFilter } from "./seccomp.ts";
import { ownSocketsPlan, type SocketPlan, withSocketsMasked } from "./unix-sockets.ts";
import unpackEnvironment from "./unpack-environment.bash";

/** What a probe found to work on this machine. */
export interface BubblewrapSetup {
  readonly bash: string;
  readonly bwrap: string;
  readonly processor: Processor;
  /** Without it, each command gets a loopback of its own, and cannot reach a proxy. */
  readonly sharedNetwork: NetworkNamespace | undefined;
  /** An `env` that has `--default-signal`. Without it, Ctrl-C ends the sandbox before the command can react. */
  readonly signalRestorer: string | undefined;
  /** Without it, a command's own unix sockets cannot be told from others. */
  readonly landlock: Landlock | undefined;
  /** False in containers that mask parts of /proc. */
  readonly mountsProc: boolean;
}

/** What happens on either side of bubblewrap to give the command its variables and its signals. */
interface Handover {
  readonly script: readonly string[];
  readonly options: readonly string[];
  readonly prefix: readonly string[];
}

const IGNORE_SIGNALS = "trap '' INT QUIT TERM";

export function bubblewrapSandbox(setup: BubblewrapSetup): Sandbox {
  const { sharedNetwork } = setup;
  return {
    name: "bubblewrap",
    needsPlaceholders: true,
    listen: sharedNetwork && (() => sharedNetwork.listen()),
    shortfall: (confinement) => shortfall(setup, confinement),
    wrap: (command, confinement) => wrap(setup, command, confinement),
    close: () => sharedNetwork?.close(),
  };
}

function wrap(setup: BubblewrapSetup, command: Launch, confinement: Confinement): Launch {
  const staysRoot = needsRootPowers([command.cwd, ...confinement.workspaces]);
  const sockets = socketPlan(setup, confinement);
  const filter = seccompFilter(setup.processor, { internet: true, unix: sockets.unix });
  const { script, options, prefix } = handover(setup, confinement, sockets);
  const launcher = [closeDescriptors, awaitOrders, ...script, 'exec "$@"'].join("\n");
  const opening = [
    ...(networkFor(setup, confinement)?.joinCommand(!staysRoot) ?? []),
    ...[setup.bash, "--norc", "-c", launcher, "tiro", filter.toString("hex").replace(/../g, "\\x$&")],
  ];
  const rest = [
    ...confiningCommand(setup, confinement, command.cwd, staysRoot),
    ...[...options, "--", ...prefix],
    ...command.argv,
  ];
  const env = carriedEnvironment(command);
  const orders = ordersFor(rest, env);
  return { argv: [...opening, ...rest], env, cwd: "/", ...(orders && { inStages: { opening, orders } }) };
}

function networkFor(setup: BubblewrapSetup, { network }: Confinement): NetworkNamespace | undefined {
  return network === "open" ? undefined : setup.sharedNetwork;
}

function shortfall(setup: BubblewrapSetup, confinement: Confinement): Shortfall | undefined {
  const { network, unixSockets } = confinement;
  if (network === "proxy" && !setup.sharedNetwork) {
    const detail =
      "commands cannot reach the proxy without a working nsenter (util-linux), so the network is off";
    return { level: "weaker", detail };
  }
  if (network === "open" && unixSockets === "masked" && landlockVersion(setup, confinement) < SINCE.scopes) {
    return { level: "weaker", detail: "abstract unix sockets stay in reach without Linux 6.12 and Perl" };
  }
  return undefined;
}

/** Perl runs inside the sandbox, which may hide it. */
function landlockVersion({ landlock }: BubblewrapSetup, confinement: Confinement): number {
  return landlock && accessTo(confinement, landlock.perl) !== "deny" ? landlock.version : 0;
}

function socketPlan(setup: BubblewrapSetup, confinement: Confinement): SocketPlan {
  const version = landlockVersion(setup, confinement);
  if (confinement.unixSockets === "own") {
    const { unix, ruleset } = ownSocketsPlan(confinement, version);
    if (!ruleset) return { unix };
    const grants = [...ruleset.grants, { on: "/", rights: RIGHT.refer }];
    return { unix, ruleset: { ...ruleset, handled: ruleset.handled | RIGHT.refer, grants } };
  }
  // No mount can mask an abstract socket.
  const scopes =
    confinement.unixSockets === "masked" && confinement.network === "open" && version >= SINCE.scopes;
  return {
    unix: "all",
    ...(scopes && { ruleset: { handled: 0, scoped: SCOPE.abstractSockets, grants: [] } }),
  };
}

function handover(setup: BubblewrapSetup, confinement: Confinement, { ruleset }: SocketPlan): Handover {
  const { landlock, signalRestorer } = setup;
  // Perl unpacks the variables itself, once the ruleset holds.
  if (landlock && ruleset) {
    return { script: [IGNORE_SIGNALS], options: [], prefix: landlockCommand(landlock, ruleset) };
  }
  const unpacked = { script: [unpackEnvironment], options: ["--args", "8"], prefix: [] };
  if (!signalRestorer || accessTo(confinement, signalRestorer) === "deny") return unpacked;
  const prefix = [signalRestorer, "--default-signal=INT,QUIT,TERM", "--"];
  return { ...unpacked, script: [IGNORE_SIGNALS, unpackEnvironment], prefix };
}

function confiningCommand(
  setup: BubblewrapSetup,
  confinement: Confinement,
  cwd: string,
  staysRoot: boolean,
): string[] {
  // Root could otherwise set core_pattern, and have the kernel run a program outside.
  const proc = setup.mountsProc
    ? ["--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"]
    : ["--ro-bind", "/proc", "/proc"];
  return [
    setup.bwrap,
    ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
    ...(staysRoot ? ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"] : ["--unshare-user"]),
    ...(confinement.network === "open" || setup.sharedNetwork ? [] : ["--unshare-net"]),
    ...[...rootArguments(confinement), "--dev", "/dev", ...proc],
    ...mountArguments(confinement.unixSockets === "masked" ? withSocketsMasked(confinement) : confinement),
    ...["--seccomp", "9", "--chdir", cwd],
  ];
}
