// The Environment port. It hides where files and processes live: tools reach both through it alone.
import type { Readable } from "node:stream";
import { TiroError } from "../base/errors.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Denial, Evidence } from "../sandbox/denial.ts";
import type { ProxyPolicy } from "../sandbox/proxy/proxy-policy.ts";
import type { Grant } from "../sandbox/widen.ts";
import type { Checkpoints } from "./checkpoints/port.ts";

/** Where a path leads. */
export interface Location {
  /** The real path of the name itself, which may be a link. */
  readonly entry: string;
  /** The real path once a final link is followed too. */
  readonly target: string;
}

export interface FileContent {
  readonly bytes: Buffer;
  readonly mode: number;
}

/** Paths are real paths. `before` is what the file must still hold, or undefined if it must not exist. */
export type FileEdit =
  | {
      readonly type: "write";
      readonly path: string;
      readonly before: Buffer | undefined;
      readonly bytes: Buffer;
      /** Undefined for the user's default. */
      readonly mode: number | undefined;
    }
  | { readonly type: "link"; readonly path: string; readonly target: string }
  | { readonly type: "remove"; readonly path: string };

/** A confinement of `undefined` means that no sandbox applies. */
export interface Files {
  locate(path: string): Promise<Location>;
  exists(path: string): Promise<boolean>;
  isFolder(path: string): Promise<boolean>;
  /** Reads a regular file that the confinement does not hide. Undefined if there is none at `path`. */
  read(path: string, confinement: Confinement | undefined): Promise<FileContent | undefined>;
  /** Makes every edit, or throws and leaves every file as it was. */
  commit(edits: readonly FileEdit[], confinement: Confinement | undefined): Promise<void>;
}

export interface ShellCommand {
  readonly shell: string;
  readonly script: string;
  /** Whether it sees the environment that the user's login profile sets up. */
  readonly login: boolean;
}

/** If it gives a promise, no more output is read until that resolves or the process ends. */
export type OutputListener = (chunk: Buffer) => unknown;

export interface TerminalSize {
  readonly cols: number;
  readonly rows: number;
}

/** Only on this machine. */
export interface SeparateStreams {
  readonly type: "separate";
  readonly input: Readable;
  readonly onOutput: OutputListener;
  readonly onErrorOutput: OutputListener;
}

export interface ProcessRequest {
  readonly command: ShellCommand | { readonly argv: readonly string[] };
  readonly cwd: string;
  /** Variables that it gets on top of the user's. */
  readonly variables: Readonly<Record<string, string>>;
  readonly confinement: Confinement | undefined;
  /** Rules on its connections when the confinement's network is `proxy`. Without it, nothing gets out. */
  readonly proxy?: ProxyPolicy;
  /**
   * Set when it leaves the sandbox with nobody having seen it. It then takes no program and no login profile
   * from where the thread's sandboxed commands can write.
   */
  readonly distrustsWorkspace?: boolean;
  /** With `inherit` it uses Tiro's own streams. In a pipe or a terminal, stdout and stderr are merged. */
  readonly io:
    | { readonly type: "pipe" | "terminal"; readonly onOutput: OutputListener; readonly size?: TerminalSize }
    | SeparateStreams
    | { readonly type: "inherit" };
}

export interface ProcessExit {
  /** 128 plus the signal's number, if a signal ended it. */
  readonly code: number;
  /** What it did to protected links, and Tiro then undid. */
  readonly repairs: readonly string[];
  /** Set if its machine was lost first, so that its real end is not known. It says so in sentences. */
  readonly lost?: string;
}

export interface RunningProcess {
  /** Resolves after the last output. It never rejects. */
  readonly exited: Promise<ProcessExit>;
  /** Types into its terminal. Undefined if it has none. */
  readonly write: ((text: string) => void) | undefined;
  /** Only for a terminal on this machine. */
  readonly resize?: (size: TerminalSize) => void;
  /** Signals its process group. */
  signal(name: "SIGINT" | "SIGTERM"): void;
  /** Ends it with everything that it started. */
  kill(): void;
}

/** `detail` says what is lacking and how to get it, as a clause with no full stop. */
export type Enforcement =
  { readonly level: "full" } | { readonly level: "weaker" | "none"; readonly detail: string };

export interface OutputFile {
  /** Never throws. */
  append(chunk: Buffer): void;
  /** Where the output is, for the model. Never rejects. */
  describe(): string | Promise<string>;
  close(): void;
}

/** Keeps output that is too long to show. */
export interface OutputStore {
  newFile(): OutputFile;
}

/** What any call to another machine throws when that cannot be reached, or is lost before it has answered. */
export class UnreachableError extends TiroError {}

export interface Environment {
  /** Its name in the config, or `local`. */
  readonly id: string;
  /** As Node names it, such as `linux`. */
  readonly platform: string;
  readonly files: Files;
  /** Absent on this machine, whose commands can read what the thread itself saves. */
  readonly outputs?: OutputStore;
  /** What `~` stands for. */
  readonly userHome: string;
  /** The path of the user's shell. */
  readonly shell: string;
  /** How well this machine can hold a command to `confinement`. */
  enforcement(confinement: Confinement): Promise<Enforcement>;
  /** The confinement with a grant added, and with what that would expose on this machine protected. */
  widen(confinement: Confinement, grant: Grant): Promise<Confinement>;
  /** What a command's output shows the sandbox to have denied it, checked against this machine's files. */
  findDenial(evidence: Evidence): Promise<Denial | undefined>;
  /** Throws if the request has a confinement that cannot be enforced. */
  spawn(request: ProcessRequest, signal: AbortSignal): Promise<RunningProcess>;
  /** The snapshots of its files. They are kept on that machine. */
  checkpoints(): Promise<Checkpoints>;
  /** Ends every process that it started. */
  close(): Promise<void>;
}
