// What a turn shows. An item starts, may get deltas, and always completes.

export type UserInput =
  { readonly type: "text"; readonly text: string } | { readonly type: "localImage"; readonly path: string };

export type ItemStatus = "inProgress" | "completed" | "failed" | "declined";

export interface CommandItem {
  readonly type: "commandExecution";
  readonly id: string;
  /** One shell-quoted line, with the shell that runs it. */
  readonly command: string;
  readonly cwd: string;
  readonly status: ItemStatus;
  readonly aggregatedOutput: string | null;
  /** Null while it runs, and when it never ran or Tiro ended it. */
  readonly exitCode: number | null;
  readonly durationMs: number | null;
}

export interface FileUpdate {
  readonly path: string;
  readonly kind:
    | { readonly type: "add" | "delete" }
    | { readonly type: "update"; readonly move_path: string | null };
  /** Hunks without file headers for an update; otherwise the file's content. */
  readonly diff: string;
}

export interface FileChangeItem {
  readonly type: "fileChange";
  readonly id: string;
  readonly status: ItemStatus;
  readonly changes: readonly FileUpdate[];
}

export interface AgentMessageItem {
  readonly type: "agentMessage";
  readonly id: string;
  readonly text: string;
  readonly phase: string | null;
  /** Set when the stream ended in the middle of it. The model does not see such a message again. */
  readonly cutShort?: true;
}

export interface ReasoningItem {
  readonly type: "reasoning";
  readonly id: string;
  readonly summary: readonly string[];
  readonly content: readonly string[];
}

export type Item =
  | { readonly type: "userMessage"; readonly id: string; readonly content: readonly UserInput[] }
  | AgentMessageItem
  | ReasoningItem
  | CommandItem
  | FileChangeItem;

export interface PlanStep {
  readonly step: string;
  readonly status: "pending" | "inProgress" | "completed";
}
