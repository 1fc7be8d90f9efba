// What a front end submits to a thread, and what it reads back. All of it is plain, serialisable data.
import type { ApprovalAnswer, ApprovalRequest } from "./approvals.ts";
import type { Decision } from "./decisions.ts";
import type { Item, PlanStep, UserInput } from "./items.ts";
import type { ApprovalPolicy, SandboxPolicy } from "./policies.ts";
import type { TokenUsage } from "./usage.ts";

/** Starts a turn, or steers the one that is running. */
export interface InputOp {
  readonly type: "input";
  readonly input: readonly UserInput[];
  /** A JSON Schema that the turn's final message must follow. */
  readonly outputSchema?: Readonly<Record<string, unknown>>;
  /** Refuses the input unless it would steer this very turn. */
  readonly expectedTurnId?: string;
}

export type Op =
  | InputOp
  | { readonly type: "interrupt" }
  | { readonly type: "answerApproval"; readonly requestId: string; readonly answer: ApprovalAnswer }
  /** Interrupts the turn, ends the thread's processes and then ends its events. */
  | { readonly type: "shutdown" };

export type TurnEnd =
  | { readonly status: "completed" | "interrupted" }
  | { readonly status: "failed"; readonly error: { readonly message: string } };

export type TurnEvent =
  | { readonly type: "turnStarted" }
  | { readonly type: "turnCompleted"; readonly end: TurnEnd }
  | { readonly type: "itemStarted"; readonly item: Item }
  | { readonly type: "itemDelta"; readonly itemId: string; readonly delta: string }
  | { readonly type: "itemCompleted"; readonly item: Item }
  | { readonly type: "planUpdated"; readonly explanation: string | null; readonly plan: readonly PlanStep[] }
  /** `total` is the thread's, earlier runs included; `turn` is this turn's so far; `last` is one response's. */
  | {
      readonly type: "tokenUsage";
      readonly total: TokenUsage;
      readonly turn: TokenUsage;
      readonly last: TokenUsage;
    }
  | {
      readonly type: "retrying";
      readonly attempt: number;
      readonly limit: number;
      readonly waitMs: number;
      readonly cause: string;
    }
  | { readonly type: "approvalRequested"; readonly request: ApprovalRequest }
  | { readonly type: "approvalResolved"; readonly requestId: string };

export type Event =
  | (TurnEvent & { readonly turnId: string })
  | { readonly type: "inputAccepted"; readonly submissionId: string; readonly turnId: string }
  | {
      readonly type: "submissionRefused";
      readonly submissionId: string;
      readonly op: Op["type"];
      readonly message: string;
    }
  | { readonly type: "decision"; readonly decision: Decision }
  | { readonly type: "warning"; readonly message: string };

export interface ThreadInfo {
  readonly id: string;
  readonly cwd: string;
  readonly model: string;
  readonly modelProvider: string;
  readonly reasoningEffort: string | null;
  readonly approvalPolicy: ApprovalPolicy;
  readonly sandbox: SandboxPolicy;
}

/** A front end's whole view of a thread: a submission queue and an event queue. */
export interface ThreadHandle {
  readonly info: ThreadInfo;
  /** Queues `op` and returns the id by which events refer to it. */
  submit(op: Op): string;
  readonly events: AsyncIterable<Event>;
}
