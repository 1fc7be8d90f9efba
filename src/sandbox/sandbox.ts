import type { Server } from "node:net";
import type { Confinement } from "./confinement.ts";

/** A program to start: its arguments, beginning with its own path, and its whole environment. */
export interface Launch {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
}

/** A launch in two parts: `opening` suits other commands too, and waits for `orders` on its input. */
export interface Stages {
  readonly opening: readonly string[];
  readonly orders: string;
}

/** What a sandbox cannot enforce. With `none`, the command must not run in it. */
export interface Shortfall {
  readonly level: "weaker" | "none";
  /** A clause with no full stop. */
  readonly detail: string;
}

/** A listening socket that a confined command can connect to. */
export interface ProxyListener {
  readonly listener: Server;
  release(): void;
}

/** One operating system's way to confine a command. */
export interface Sandbox {
  readonly name: "bubblewrap" | "Landlock" | "Seatbelt";
  /** Whether it can protect only a name that exists. */
  readonly needsPlaceholders: boolean;
  shortfall(confinement: Confinement): Shortfall | undefined;
  /** Undefined where a confined command could not reach a proxy. */
  readonly listen: (() => Promise<ProxyListener>) | undefined;
  /** The launch that runs `command` confined. `proxyPort` is that of a listener from `listen`. */
  wrap(command: Launch, confinement: Confinement, proxyPort?: number): Launch;
  /** The same, for a command with no input, so that the opening can be started ahead. */
  wrapInStages?(command: Launch, confinement: Confinement): Stages | undefined;
  close(): void;
}

/** Why the system's best sandbox is not to be had. */
export interface Obstacle {
  /** A clause with no full stop. */
  readonly cause: string;
  /** What the user can do about it: sentences, the last with no full stop. */
  readonly fix: string;
}

/** With both, the sandbox is a weaker stand-in. */
export type SandboxProbe =
  | { readonly sandbox: Sandbox; readonly obstacle?: Obstacle }
  | { readonly sandbox?: undefined; readonly obstacle: Obstacle };

/** What this machine cannot enforce of `confinement`, with the way to a better sandbox if there is one. */
export function shortfallOf(
  { sandbox, obstacle }: SandboxProbe,
  confinement: Confinement,
): Shortfall | undefined {
  const remedy = obstacle && `${obstacle.cause}. ${obstacle.fix}`;
  if (!sandbox) return { level: "none", detail: `${remedy}` };
  const shortfall = sandbox.shortfall(confinement);
  return shortfall && remedy ? { ...shortfall, detail: `${shortfall.detail}; ${remedy}` } : shortfall;
}
