// What a front end can ask of an open thread.
import type { ThreadInfo } from "./events.ts";
import type { ExtensionThreadRequests } from "./extensions.ts";
import type { UserInput } from "./items.ts";
import type { ContextUsage, TokenUsage } from "./usage.ts";

export interface Mode {
  readonly name: ThreadInfo["mode"];
  /** What the model is told of it. */
  readonly instructions?: string;
}

/** What it leaves out stays as it is. */
export interface SettingsChange {
  /** Keys of config.toml, such as `model` or `sandbox_mode`. They lie over the command line's. */
  readonly settings?: Readonly<Record<string, unknown>>;
  readonly cwd?: string;
  readonly mode?: Mode;
  /** One more environment to work in, after those that the thread has. */
  readonly addedEnvironment?: string;
}

export interface ContextReport extends ContextUsage {
  /** The usage at which the history is compacted. */
  readonly compactsAt: number;
  /** Estimates, which add up to `used`. */
  readonly parts: readonly { readonly label: string; readonly tokens: number }[];
  readonly total: TokenUsage;
}

export interface RunningCommand {
  readonly id: number;
  readonly command: string;
}

export interface CommandInfo {
  readonly name: string;
  readonly summary: string;
  /** Its arguments, such as `[TURN]`. */
  readonly usage?: string;
}

/** Its text may come from files and tools, so a front end makes it safe to show. */
export type CommandResult =
  | { readonly type: "text" | "markdown" | "diff"; readonly text: string }
  /** The front end submits the text as the user's input. */
  | { readonly type: "input"; readonly text: string };

export interface Rewind {
  /** The first turn to take back. */
  readonly beforeTurnId: string;
  readonly files: boolean;
  readonly conversation: boolean;
  /** Restores files that the user has changed since, after saving their version. */
  readonly force?: boolean;
}

export interface FilesRewound {
  readonly restored: readonly string[];
  /** What could not be restored, each as a sentence. */
  readonly notes: readonly string[];
}

/** `@name`, or `@name:first-last`. */
export interface FileMention {
  readonly name: string;
  readonly lines?: readonly [number, number];
}

export interface CoreThreadRequests {
  /** Nothing unless it is a small file in the thread's folder that a sandboxed command could read. */
  attachFile: { params: FileMention; result: UserInput[] };
  /** In a running turn, the change holds from its next step. */
  configure: { params: SettingsChange; result: ThreadInfo };
  readContext: { params: object; result: ContextReport };
  /** The Responses items that the model would get with this prompt. Nothing is recorded. */
  readPrompt: { params: { readonly text?: string; readonly images?: readonly string[] }; result: unknown[] };
  listProcesses: { params: object; result: RunningCommand[] };
  /** Stops one background command, or else all. Returns those that it stopped. */
  stopProcesses: { params: { readonly id?: number }; result: RunningCommand[] };
  /** Stops waiting for the model's commands, which go on. Returns the ids of their items. */
  backgroundProcesses: { params: object; result: string[] };
  /** Adds a hold or takes one away, and gives how many there are. While there is one, no wait for a command runs out. */
  holdCommands: { params: { readonly isHeld: boolean }; result: number };
  /** The primary one first. */
  listEnvironments: { params: object; result: { readonly id: string; readonly cwd: string }[] };
  /** The AGENTS.md files that a turn would read now: the user's, then the project's from its root down. */
  listInstructionFiles: { params: object; result: string[] };
  /** The commands that features offer. */
  listCommands: { params: object; result: CommandInfo[] };
  runCommand: { params: { readonly name: string; readonly argument: string }; result: CommandResult };
  /** `branchThreadId` is a new thread with the conversation as it was; null if none was dropped or stored. */
  rewind: { params: Rewind; result: FilesRewound & { readonly branchThreadId: string | null } };
}

export type ThreadRequests = CoreThreadRequests & ExtensionThreadRequests;
