// The whole surface of the `tiro-agent` package. It imports nothing, since the build ships it as the declarations.

declare global {
  // Lets these types compile in a project that has neither Node's nor the DOM's.
  interface AbortSignal {}
}

/** Runs threads in this process. */
export declare class Tiro {
  constructor(options?: TiroOptions);
  startThread(options?: ThreadOptions): Promise<Thread>;
  /** Goes on with a stored thread, named by its id or its name. */
  resumeThread(id: string, options?: ThreadOptions): Promise<Thread>;
  /** Goes on with a copy of a stored thread. */
  forkThread(id: string, options?: ThreadOptions): Promise<Thread>;
  /** Closes every thread. After it, nothing of Tiro's keeps the process alive. */
  close(): Promise<void>;
}

/** A failure whose message names the cause and the next step. */
export declare class TiroError extends Error {}

/** A turn that began and failed. The thread can go on. */
export declare class TurnError extends TiroError {
  private constructor();
  /** Such as `budget`, `overflow`, `throttled` or `rejected`. Undefined when Tiro itself failed. */
  readonly kind: string | undefined;
}

export interface TiroOptions {
  /** Takes the place of `process.env`: for keys, for the home folder and for commands. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** What it leaves out comes from config.toml. */
export interface ThreadOptions {
  /** By default the process's folder, or a stored thread's own. */
  readonly cwd?: string;
  /** `PROVIDER/MODEL` also picks the provider. */
  readonly model?: string;
  readonly sandbox?: "read-only" | "workspace-write" | "danger-full-access";
  readonly approvalPolicy?: "untrusted" | "on-request" | "never";
  readonly profile?: string;
  /** Keys of config.toml, nested or dotted. */
  readonly config?: Readonly<Record<string, unknown>>;
  /** Standing instructions, on top of Tiro's own. */
  readonly instructions?: string;
  /** Stores nothing. */
  readonly ephemeral?: boolean;
  readonly tools?: readonly Tool[];
  /** Without it, whatever needs approval is refused. */
  readonly onApproval?: (approval: Approval, context: CallContext) => Verdict | Promise<Verdict>;
  /** Answers one question that the model has for the user. */
  readonly onQuestion?: (question: Question, context: CallContext) => string | Promise<string>;
}

export interface CallContext {
  /** Aborts when the answer is no longer wanted. */
  readonly signal: AbortSignal;
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema of an object. Tiro shows it to the model, and does not check `input` against it. */
  readonly inputSchema: Readonly<Record<string, unknown>>;
  /** The model gets a string as it is, any other value as JSON, and the message of an error. */
  run(input: unknown, context: CallContext): unknown;
}

export interface Approval {
  /** Later releases may add types, and move actions out of `other` into them. Refuse a type that you do not know. */
  readonly action:
    | { readonly type: "command"; readonly command: string; readonly cwd: string }
    | {
        readonly type: "fileChange";
        readonly changes: readonly FileChange[];
        readonly paths: readonly string[];
      }
    | { readonly type: "host"; readonly host: string; readonly port: number }
    | { readonly type: "other" };
  /** The action in words. This, `reason` and each label are safe to print. */
  readonly summary: string;
  readonly reason: string;
  /** The narrowest grant comes first. An id stands for its choice in this approval only. */
  readonly choices: readonly { readonly id: string; readonly label: string }[];
}

/** `true` is the narrowest grant. Otherwise: one of the choices, or a refusal with a note for the model. */
export type Verdict = boolean | { readonly id: string } | { readonly decline: string };

export interface Question {
  readonly question: string;
  /** Suggestions. Any text is an answer. */
  readonly options: readonly { readonly label: string; readonly description: string }[];
}

export interface Thread {
  readonly id: string;
  /** Runs one turn. Rejects if it fails, and with the signal's reason if that aborts. */
  run<Output = unknown>(input: Input, options?: TurnOptions): Promise<TurnResult<Output>>;
  /** The same as events, of which `done` is the last. Leaving the loop early interrupts the turn. */
  stream<Output = unknown>(input: Input, options?: TurnOptions): AsyncIterable<TurnEvent<Output>>;
  /** Interrupts the turn and ends the thread's commands. */
  close(): Promise<void>;
}

/** An image or a clip of audio is a path or a data URL. */
export type Input = string | readonly (string | { readonly image: string } | { readonly audio: string })[];

export interface TurnOptions {
  readonly signal?: AbortSignal;
  /** A JSON Schema that the final message must follow. */
  readonly outputSchema?: Readonly<Record<string, unknown>>;
}

export interface TurnResult<Output = unknown> {
  /** `interrupted` after the `abort` choice of an approval, or `close()`. */
  readonly status: "completed" | "interrupted";
  /** The final message. */
  readonly text: string;
  /** The final message as parsed JSON, if the turn had an `outputSchema` and completed. */
  readonly output: Output | undefined;
  readonly items: readonly Item[];
  readonly usage: Usage;
  readonly warnings: readonly string[];
}

/** Later releases may add types of events and of items. */
export type TurnEvent<Output = unknown> =
  | { readonly type: "text" | "reasoning" | "commandOutput"; readonly itemId: string; readonly delta: string }
  | { readonly type: "itemStarted" | "itemCompleted"; readonly item: Item }
  | { readonly type: "plan"; readonly steps: readonly PlanStep[] }
  | { readonly type: "warning"; readonly message: string }
  | { readonly type: "done"; readonly result: TurnResult<Output> };

export type Item =
  | { readonly type: "message" | "reasoning"; readonly id: string; readonly text: string }
  | {
      readonly type: "command";
      readonly id: string;
      readonly status: ItemStatus;
      readonly command: string;
      readonly output: string | null;
      readonly exitCode: number | null;
    }
  | {
      readonly type: "fileChange";
      readonly id: string;
      readonly status: ItemStatus;
      readonly changes: readonly FileChange[];
    }
  | {
      readonly type: "toolCall";
      readonly id: string;
      readonly status: ItemStatus;
      readonly tool: string;
      readonly input: unknown;
    };

export type ItemStatus = "inProgress" | "completed" | "failed" | "declined";

export interface FileChange {
  readonly path: string;
  readonly kind: "add" | "update" | "delete";
  readonly movedTo: string | null;
  /** Unified hunks for an update; otherwise the file's content. */
  readonly diff: string;
}

export interface PlanStep {
  readonly step: string;
  readonly status: "pending" | "inProgress" | "completed";
}

export interface Usage {
  /** Includes the cached tokens. */
  readonly inputTokens: number;
  readonly cachedInputTokens: number;
  readonly outputTokens: number;
  /** At list prices. Null when a price is unknown. */
  readonly costUsd: number | null;
}
