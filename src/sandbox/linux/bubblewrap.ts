import { once } from "../../base/async.ts";
import closeDescriptors from "../close-descriptors.bash";
import { accessTo, type Confinement } from "../confinement.ts";
import type { Launch, Sandbox, Shortfall, Stages } from "../sandbox.ts";
import { carriedVariables } from "./carried-environment.ts";
import { type Helpers, handover, handoverByOrders } from "./handover.ts";
import { RIGHT, SCOPE, SINCE } from "./landlock.ts";
import { mountArguments, rootArguments } from "./mounts.ts";
import type { NetworkNamespace } from "./network-namespace.ts";
import { ordersFor } from "./orders.ts";
import { needsRootPowers } from "./root-powers.ts";
import { type Processor, seccompFilter } from "./seccomp.ts";
import { ownSocketsPlan, type SocketPlan, withSocketsMasked } from "./unix-sockets.ts";

/** What a probe found to work on this machine. */
export interface BubblewrapSetup extends Helpers {
  readonly bash: string;
  readonly bwrap: string;
  readonly processor: Processor;
  /** Without it, each command gets a loopback of its own, and cannot reach a proxy. */
  readonly sharedNetwork: NetworkNamespace | undefined;
  /** False in containers that mask parts of /proc. */
  readonly mountsProc: boolean;
}

/** What a command's two kinds of launch have in common. */
interface Frame {
  readonly ruleset: SocketPlan["ruleset"];
  /** The command line up to bubblewrap, with `script` run just before it. */
  lead(script: readonly string[]): string[];
  readonly confining: readonly string[];
}

type Filters = Readonly<Record<SocketPlan["unix"], () => string>>;

// A terminal passes no extra descriptors to a child, so the filter's is opened here.
const OPEN_FILTER = 'exec 9< <(printf "$1")\nshift';

export function bubblewrapSandbox(setup: BubblewrapSetup): Sandbox {
  const { sharedNetwork } = setup;
  const filterFor = (unix: SocketPlan["unix"]): (() => string) =>
    once(() => printfEscapes(seccompFilter(setup.processor, { internet: true, unix })));
  const filters = { pairs: filterFor("pairs"), streams: filterFor("streams"), all: filterFor("all") };
  return {
    name: "bubblewrap",
    needsPlaceholders: true,
    listen: sharedNetwork && (() => sharedNetwork.listen()),
    shortfall: (confinement) => shortfall(setup, confinement),
    wrap(command, confinement) {
      const { ruleset, lead, confining } = frame(setup, filters, command, confinement);
      const { script, options, argv } = handover(setup, command, confinement, ruleset);
      return {
        argv: [...lead(script), ...confining, ...options, "--", ...argv],
        env: Object.fromEntries(carriedVariables(command)),
        cwd: "/",
      };
    },
    wrapInStages(command, confinement): Stages | undefined {
      const { ruleset, lead, confining } = frame(setup, filters, command, confinement);
      const byOrders = handoverByOrders(setup, command, confinement, ruleset);
      if (!byOrders) return undefined;
      const opening = [...lead(byOrders.script), ...byOrders.options, "--", ...byOrders.argv];
      const orders = ordersFor(confining, byOrders.variables, command.argv);
      return orders === undefined ? undefined : { opening, orders };
    },
    close: () => sharedNetwork?.close(),
  };
}

function frame(setup: BubblewrapSetup, filters: Filters, { cwd }: Launch, confinement: Confinement): Frame {
  const staysRoot = needsRootPowers([cwd, ...confinement.workspaces]);
  const { unix, ruleset } = socketPlan(setup, confinement);
  return {
    ruleset,
    lead: (script) => [
      ...(networkFor(setup, confinement)?.joinCommand(!staysRoot) ?? []),
      ...[setup.bash, "--norc", "-c", [closeDescriptors, OPEN_FILTER, ...script, 'exec "$@"'].join("\n")],
      ...["tiro", filters[unix](), setup.bwrap],
    ],
    confining: confiningOptions(setup, confinement, cwd, staysRoot),
  };
}

function printfEscapes(bytes: Buffer): string {
  return bytes.toString("hex").replace(/../g, "\\x$&");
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

function confiningOptions(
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
    ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
    ...(staysRoot ? ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"] : ["--unshare-user"]),
    ...(confinement.network === "open" || setup.sharedNetwork ? [] : ["--unshare-net"]),
    ...[...rootArguments(confinement), "--dev", "/dev", ...proc],
    ...mountArguments(confinement.unixSockets === "masked" ? withSocketsMasked(confinement) : confinement),
    ...["--seccomp", "9", "--chdir", cwd],
  ];
}
