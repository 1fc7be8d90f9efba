// What a front end submits to a thread, and what it reads back. All of it is plain, serialisable data.
import type { ApprovalAnswer, ApprovalRequest } from "./approvals.ts";
import type { Decision } from "./decisions.ts";
import type { AgentEvent } from "./extensions/agents.ts";
import type { AutoReview } from "./extensions/auto-review.ts";
import type { GoalEvent } from "./extensions/goals.ts";
import type { ReviewTarget } from "./extensions/review.ts";
import type { VoiceEvent } from "./extensions/voice.ts";
import type { HookRun } from "./hook-runs.ts";
import type { Inquiry, InquiryAnswer } from "./inquiries.ts";
import type { FunctionCallOutputItem, Item, PlanStep, UserInput } from "./items.ts";
import type { ApprovalPolicy, SandboxPolicy } from "./policies.ts";
import type { ContextUsage, TokenUsage } from "./usage.ts";

/** Starts a turn, or steers the one that is running. */
export interface InputOp {
  readonly type: "input";
  readonly input: readonly UserInput[];
  /** A JSON Schema that the turn's final message must follow. */
  readonly outputSchema?: Readonly<Record<string, unknown>>;
  /** Refuses the input unless it would steer this very turn. */
  readonly expectedTurnId?: string;
  /** What the front end wants the model to know, by key. An entry is told again only when it changes. */
  readonly context?: Readonly<Record<string, ContextEntry>>;
  /** The model sees it before the input, which may then be empty. */
  readonly toolOutput?: ClientToolOutput;
}

export interface ClientToolOutput extends Pick<FunctionCallOutputItem, "name" | "namespace" | "output"> {
  /** Whether it outlives a compaction, as far as there is room. */
  readonly retain?: boolean;
}

export interface ContextEntry {
  readonly value: string;
  /** Only the application's own text speaks with the developer's authority. */
  readonly kind: "application" | "untrusted";
}

/** A message for the model that is not the user's input. */
export interface Mail {
  readonly role: "developer" | "user" | "assistant";
  readonly text: string;
  /** Whether it starts a turn, or keeps the running one going. Otherwise it waits for the model's next step. */
  readonly wakes?: boolean;
}

export type Op =
  | InputOp
  | { readonly type: "interrupt" }
  | { readonly type: "answerApproval"; readonly requestId: string; readonly answer: ApprovalAnswer }
  | { readonly type: "answerInquiry"; readonly requestId: string; readonly answer: InquiryAnswer }
  /** Compacts the history, in a turn of its own. */
  | { readonly type: "compact" }
  /** Runs the user's own command, with no sandbox: in the running turn, or else as a turn. */
  | { readonly type: "shell"; readonly command: string }
  /** Reviews changes, in a turn of its own. */
  | { readonly type: "review"; readonly target: ReviewTarget }
  | { readonly type: "mail"; readonly mail: Mail }
  /** Interrupts the turn, ends the thread's processes and then ends its events. */
  | { readonly type: "shutdown" };

export type TaskKind = "regular" | "compact" | "shell" | "review";

export interface TurnError {
  readonly message: string;
  /** Absent when Tiro itself failed. */
  readonly kind?:
    | "budget"
    | "denials"
    | "overflow"
    | "unavailable"
    | "throttled"
    | "disconnected"
    | "truncated"
    | "filtered"
    | "rejected";
  /** The HTTP status of the provider's answer, if there was one. */
  readonly status?: number;
  /** With `rejected`: the account has no quota or credit left. */
  readonly isQuotaSpent?: true;
}

export type TurnEnd =
  { readonly status: "completed" | "interrupted" } | { readonly status: "failed"; readonly error: TurnError };

export type TurnEvent =
  | { readonly type: "turnStarted"; readonly task: TaskKind }
  | { readonly type: "turnCompleted"; readonly end: TurnEnd }
  | { readonly type: "itemStarted"; readonly item: Item }
  /** `isRaw` marks the text of a reasoning item's `content`, as against its `summary`. */
  | { readonly type: "itemDelta"; readonly itemId: string; readonly delta: string; readonly isRaw?: true }
  | { readonly type: "itemCompleted"; readonly item: Item }
  /** The model has typed into a running command. With no text, it only waits for more output. */
  | {
      readonly type: "commandInput";
      readonly itemId: string;
      readonly sessionId: number;
      readonly text: string;
    }
  | { readonly type: "planUpdated"; readonly explanation: string | null; readonly plan: readonly PlanStep[] }
  /** `total` is the thread's, earlier runs included; `turn` is this turn's so far; `last` is one response's. */
  | {
      readonly type: "tokenUsage";
      readonly total: TokenUsage;
      readonly turn: TokenUsage;
      readonly last: TokenUsage;
      readonly context: ContextUsage;
    }
  /** A unified diff of all that the turn has changed so far. */
  | { readonly type: "turnDiff"; readonly diff: string }
  | {
      readonly type: "retrying";
      readonly attempt: number;
      /** 0 if there is none. */
      readonly limit: number;
      readonly waitMs: number;
      readonly cause: string;
    }
  | { readonly type: "hookRun"; readonly run: HookRun }
  | { readonly type: "autoReview"; readonly review: AutoReview }
  | { readonly type: "approvalRequested"; readonly request: ApprovalRequest }
  | { readonly type: "approvalResolved"; readonly requestId: string }
  | { readonly type: "inquiryRequested"; readonly requestId: string; readonly inquiry: Inquiry }
  | { readonly type: "inquiryResolved"; readonly requestId: string };

export type RefusalCode = "draining" | "notSteerable" | "wrongTurn" | "busy";

/** What a feature tells the front end, in a turn or between turns. */
export type FeatureEvent = AgentEvent | GoalEvent | VoiceEvent;

export type Event =
  | FeatureEvent
  | (TurnEvent & { readonly turnId: string })
  /** For `input`, `compact`, `shell` and `review`. It comes before the `turnStarted` of a new turn. */
  | { readonly type: "inputAccepted"; readonly submissionId: string; readonly turnId: string }
  | {
      readonly type: "submissionRefused";
      readonly submissionId: string;
      readonly op: Op["type"];
      readonly message: string;
      readonly code?: RefusalCode;
    }
  | { readonly type: "settingsChanged"; readonly info: ThreadInfo }
  /** That turn and all later ones have left the conversation. */
  | { readonly type: "rewound"; readonly beforeTurnId: string; readonly context: ContextUsage }
  | { readonly type: "decision"; readonly decision: Decision }
  | { readonly type: "warning"; readonly message: string };

export interface ThreadInfo {
  readonly id: string;
  readonly cwd: string;
  readonly model: string;
  readonly modelProvider: string;
  readonly reasoningEffort: string | null;
  readonly approvalPolicy: ApprovalPolicy;
  readonly approvalsReviewer: "user" | "auto_review";
  readonly sandbox: SandboxPolicy;
  readonly contextWindow: number;
  readonly mode: "default" | "plan";
  /** The rollout; null for an ephemeral thread. */
  readonly path: string | null;
}
