// What a turn shows. An item starts, may get deltas, and always completes.
import type { AgentItem } from "./extensions/agents.ts";
import type { PlanItem } from "./extensions/plan.ts";
import type { ReviewItem } from "./extensions/review.ts";
import type { ContextUsage } from "./usage.ts";

export type UserInput =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "localImage"; readonly path: string }
  /** `url` is a data URL. */
  | { readonly type: "image"; readonly url: string }
  | { readonly type: "localAudio"; readonly path: string }
  /** `url` is a data URL. */
  | { readonly type: "audio"; readonly url: string }
  /** Something that the user picked from a list. The text names it too. */
  | { readonly type: "skill" | "mention"; readonly name: string; readonly path: string };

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
  /** What the model and `stopProcesses` call it while it runs. */
  readonly sessionId?: number;
  /** Set for a command that the user typed. */
  readonly source?: "userShell";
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

export type ToolContent =
  | { readonly type: "inputText"; readonly text: string }
  | { readonly type: "inputImage"; readonly imageUrl: string }
  | { readonly type: "inputAudio"; readonly audioUrl: string };

/** A call of a tool that the front end itself provides. */
export interface DynamicToolCallItem {
  readonly type: "dynamicToolCall";
  readonly id: string;
  readonly tool: string;
  readonly namespace: string | null;
  readonly arguments: unknown;
  readonly status: ItemStatus;
  readonly contentItems: readonly ToolContent[] | null;
  readonly success: boolean | null;
  readonly durationMs: number | null;
}

/** What a front end's own tool gave, though the model did not call it. */
export interface FunctionCallOutputItem {
  readonly type: "functionCallOutput";
  readonly id: string;
  readonly name: string;
  readonly namespace: string | null;
  readonly output: string | readonly ToolContent[];
}

export interface McpToolCallItem {
  readonly type: "mcpToolCall";
  readonly id: string;
  readonly server: string;
  readonly tool: string;
  readonly arguments: unknown;
  readonly status: ItemStatus;
  /** `content` holds MCP's content blocks. */
  readonly result: {
    readonly content: readonly unknown[];
    readonly structuredContent: unknown;
    readonly _meta?: unknown;
  } | null;
  readonly error: { readonly message: string } | null;
  readonly durationMs: number | null;
}

export type Item =
  | { readonly type: "userMessage"; readonly id: string; readonly content: readonly UserInput[] }
  | AgentMessageItem
  | ReasoningItem
  | CommandItem
  | FileChangeItem
  | DynamicToolCallItem
  | FunctionCallOutputItem
  | McpToolCallItem
  | AgentItem
  | ReviewItem
  | PlanItem
  | { readonly type: "fileRead" | "imageView"; readonly id: string; readonly path: string }
  | { readonly type: "webSearch"; readonly id: string; readonly query: string; readonly action: unknown }
  | {
      readonly type: "imageGeneration";
      readonly id: string;
      readonly status: ItemStatus;
      readonly prompt: string;
      readonly savedPath: string | null;
    }
  /** Once it has ended it has a status, and tells how full the window is now. */
  | {
      readonly type: "contextCompaction";
      readonly id: string;
      readonly status?: "completed" | "failed";
      readonly context?: ContextUsage;
    };

export interface PlanStep {
  readonly step: string;
  readonly status: "pending" | "inProgress" | "completed";
}

export function pathsChangedBy({ status, changes }: Pick<FileChangeItem, "status" | "changes">): string[] {
  if (status !== "completed") return [];
  return changes.flatMap(({ path, kind }) =>
    kind.type === "update" && kind.move_path ? [path, kind.move_path] : [path],
  );
}

export function textOfInput(input: readonly UserInput[]): string {
  return input.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
