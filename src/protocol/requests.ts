// The parameters of what a front end asks of the engine, outside any thread.
import type { Decision } from "./decisions.ts";

/** What a config is read with. */
export interface ConfigRequest {
  /** May be relative to the process's folder, and may not exist. */
  readonly cwd: string;
  /** `KEY=VALUE`, as given to `-c`. */
  readonly overrides?: readonly string[];
  /** Keys of config.toml that flags have set, such as `model`. They lie over `overrides`. */
  readonly flags?: Readonly<Record<string, unknown>>;
  readonly profile?: string;
  /** The sandbox is read-only unless a setting says otherwise, even in a trusted project. */
  readonly readOnlyByDefault?: boolean;
  /** `-P`: the name of a permission profile. */
  readonly permissionProfile?: string;
  /** Skips the user's and the project's rule files. The machine's own still hold. */
  readonly ignoreRules?: boolean;
  readonly enableFeatures?: readonly string[];
  readonly disableFeatures?: readonly string[];
  /** They take the place of Tiro's own defaults, below every file. */
  readonly featureDefaults?: Readonly<Record<string, boolean>>;
  /** `--add-dir`, relative to the process's folder. */
  readonly extraWritableRoots?: readonly string[];
  /** Absolute paths of the front end's own secrets, which sandboxed commands cannot read. */
  readonly secretFiles?: readonly string[];
  /** `--environment`: where a thread works, the primary first. `local` is this machine, and the default. */
  readonly environments?: readonly string[];
  /** `--oss`, with the value of `--local-provider` if there is one. */
  readonly oss?: { readonly provider?: string };
  /** `--provider`: the config is read for its keys or models, and not for a thread. */
  readonly provider?: string;
  /** `--local`: the model runs inside Tiro. */
  readonly local?: boolean;
  readonly strict?: boolean;
  readonly ignoreUserConfig?: boolean;
}

export type ThreadQuery =
  | { readonly type: "named"; readonly idOrName: string }
  /** With no `cwd`, the latest thread of any folder. */
  | { readonly type: "latest"; readonly cwd?: string };

/** A tool that the front end runs itself, when an inquiry asks it to. */
export interface ClientTool {
  readonly name: string;
  readonly namespace?: string;
  readonly description: string;
  readonly inputSchema: Readonly<Record<string, unknown>>;
}

/** A sub-agent's place in its tree. */
export interface AgentOrigin {
  readonly rootThreadId: string;
  /** Null for an ephemeral thread. */
  readonly rootRollout: string | null;
  readonly parentThreadId: string;
  /** The root's children have 1. */
  readonly depth: number;
  /** Such as `/root/tests`. */
  readonly path: string;
  readonly nickname: string;
  readonly role: string | null;
}

export interface ThreadRequest {
  readonly start:
    | { readonly type: "new" }
    | { readonly type: "resume"; readonly query: ThreadQuery }
    /** With `beforeTurnId`, the copy leaves out that turn and the later ones. */
    | { readonly type: "fork"; readonly query: ThreadQuery; readonly beforeTurnId?: string };
  /** The front end's standing instructions for this thread. */
  readonly instructions?: string;
  readonly tools?: readonly ClientTool[];
  /** Lets a stored thread go on in the config's sandbox, even if its last turn had a narrower one. */
  readonly mayWiden?: boolean;
  /** Lets the default of the user's own catalog stand in, with a warning, for a model that is not in it. */
  readonly mayReplaceModel?: boolean;
  /** Nothing of this run is stored. */
  readonly ephemeral: boolean;
  /** Whether the front end answers approvals. If not, whatever needs the user's is refused. */
  readonly isAttended: boolean;
  /** The front end, such as `exec`. */
  readonly source: string;
  /** A label of the caller's own for where the thread came from. */
  readonly threadSource?: string;
  /** The name of the program that drives Tiro. */
  readonly originator?: string;
  /** The front end listens only during a turn, so a turn waits for its sub-agents. An unattended one always does. */
  readonly hearsOnlyTurns?: boolean;
  /** The front end has no use for a turn's diff, so none is made. `tiro diff` still shows it. */
  readonly ignoresDiffs?: boolean;
  /** Set for a sub-agent's thread. */
  readonly agent?: AgentOrigin;
}

export interface TurnDecisions {
  /** Null for what was decided between turns. */
  readonly turn: { readonly id: string; readonly number: number; readonly prompt: string } | null;
  readonly decisions: readonly Decision[];
}

export interface Timeline {
  readonly threadId: string;
  readonly parts: readonly TurnDecisions[];
  readonly warnings: readonly string[];
}

/** Null stands for what is not known. */
export interface ModelSummary {
  readonly provider: string;
  readonly model: string;
  readonly contextWindow: number | null;
  readonly maxOutputTokens: number | null;
  readonly acceptsImages: boolean | null;
  readonly acceptsAudio?: true;
  /** US dollars for a million tokens, in a short prompt. */
  readonly prices: Readonly<Record<"input" | "cachedInput" | "cacheWrite" | "output", number>> | null;
  /** Whether the provider's own list has it. */
  readonly isServed: boolean;
}

export interface ModelListing {
  readonly models: readonly ModelSummary[];
  /** Those that the catalog keeps out of pickers. */
  readonly hidden?: readonly ModelSummary[];
  readonly warnings: readonly string[];
}

/** How a front end shows a download. */
export interface DownloadDisplay {
  say(text: string): void;
  progress(label: string, doneBytes: number, totalBytes: number): void;
}
