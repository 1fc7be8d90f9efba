import type { Confinement } from "./confinement.ts";

/** A program to start: its arguments, beginning with its own path, and its whole environment. */
export interface Launch {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
}

/** One operating system's way to confine a command. */
export interface Sandbox {
  /** The launch that runs `command` confined. */
  wrap(command: Launch, confinement: Confinement): Launch;
  close(): void;
}

export type SandboxProbe =
  | { readonly sandbox: Sandbox; readonly problem?: undefined }
  /** `problem` says what is missing and how to get it. */
  | { readonly sandbox?: undefined; readonly problem: string };
