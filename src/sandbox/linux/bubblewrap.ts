import { statSync } from "node:fs";
import closeDescriptors from "../close-descriptors.bash";
import type { Confinement } from "../confinement.ts";
import type { Launch, Sandbox } from "../sandbox.ts";
import launchBubblewrap from "./launch-bubblewrap.bash";
import { mountArguments } from "./mounts.ts";
import type { NetworkNamespace } from "./network-namespace.ts";

/** What a probe found to work on this machine. */
export interface BubblewrapSetup {
  readonly bash: string;
  readonly bwrap: string;
  readonly filter: Buffer;
  /** Without it, each command gets a loopback of its own. */
  readonly sharedNetwork: { readonly nsenter: string; readonly namespace: NetworkNamespace } | undefined;
  /** An `env` that has `--default-signal`. Without it, Ctrl-C ends the sandbox before the command can react. */
  readonly signalRestorer: string | undefined;
  /** False in containers that mask parts of /proc. */
  readonly mountsProc: boolean;
}

export function bubblewrapSandbox(setup: BubblewrapSetup): Sandbox {
  const filterEscapes = setup.filter.toString("hex").replace(/../g, "\\x$&");
  const ignoreSignals = setup.signalRestorer ? "trap '' INT QUIT TERM" : "";
  const launcher = [closeDescriptors, ignoreSignals, launchBubblewrap].join("\n");
  const restoreSignals = setup.signalRestorer
    ? [setup.signalRestorer, "--default-signal=INT,QUIT,TERM", "--"]
    : [];

  return {
    wrap(command, confinement): Launch {
      const carried = Object.entries(command.env).map(([name, value], index) => [
        `TIRO_CARRIED_${index}`,
        `${name}=${value}`,
      ]);
      const confine = confiningCommand(setup, confinement, command.cwd);
      return {
        argv: [
          setup.bash,
          "--norc",
          "-c",
          launcher,
          "tiro",
          filterEscapes,
          ...confine,
          ...restoreSignals,
          ...command.argv,
        ],
        env: Object.fromEntries(carried),
        cwd: "/",
      };
    },
    close: () => setup.sharedNetwork?.namespace.close(),
  };
}

function confiningCommand(setup: BubblewrapSetup, confinement: Confinement, cwd: string): string[] {
  const staysRoot = needsRootPowers([cwd, ...confinement.workspaces]);
  const shared = confinement.network === "open" ? undefined : setup.sharedNetwork;
  return [
    ...(shared ? [shared.nsenter, ...shared.namespace.joinArguments(!staysRoot)] : []),
    setup.bwrap,
    ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
    ...(staysRoot ? ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"] : ["--unshare-user"]),
    ...(confinement.network === "open" || shared ? [] : ["--unshare-net"]),
    ...["--ro-bind", "/", "/", "--dev", "/dev"],
    // Root could otherwise set core_pattern, and have the kernel run a program outside.
    ...(setup.mountsProc ? ["--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"] : []),
    ...mountArguments(confinement),
    ...["--args", "8", "--seccomp", "9", "--chdir", cwd, "--"],
  ];
}

/** In a user namespace, root has no power over the files of other users. */
function needsRootPowers(folders: readonly string[]): boolean {
  if (process.getuid?.() !== 0) return false;
  return folders.some((folder) => (statSync(folder, { throwIfNoEntry: false })?.uid ?? 0) !== 0);
}
