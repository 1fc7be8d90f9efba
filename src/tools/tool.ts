import type { Environment } from "../environment/environment.ts";
import type { ModelInfo, ToolSpec } from "../model/model.ts";
import type { Effect, Permit } from "../permissions/effect.ts";
import type { CallEntry, CallOutputEntry } from "../protocol/history.ts";
import type { AnswerTo, Inquiry } from "../protocol/inquiries.ts";
import type { CommandItem, FileChangeItem, McpToolCallItem } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Confinement } from "../sandbox/confinement.ts";

/** What a call may use. It is fixed when its step starts. The first three are those of the call's environment. */
export interface ToolContext {
  readonly cwd: string;
  readonly environment: Environment;
  /** The thread's own, for reading while a plan is made. What runs gets its confinement from the gate. */
  readonly confinement: Confinement | undefined;
  readonly model: ModelInfo;
  readonly report: Reporter;
  /** Asks the front end. */
  inquire<Asked extends Inquiry>(inquiry: Asked, signal: AbortSignal): Promise<AnswerTo<Asked>>;
  /** Set when a program reads the result, and not the model. */
  readonly isNested?: true;
  /** Lets this call make calls of its own, through the same gate, until `signal` aborts. */
  nest(signal: AbortSignal): NestedCalls;
}

export interface NestedCalls {
  /** Never rejects. */
  dispatch(call: CallEntry): Promise<ToolResult>;
  /** Whether the user has a question to answer, which a call may be waiting on. */
  isAskingUser(): boolean;
}

export interface ToolResult {
  /** For the model. */
  readonly output: CallOutputEntry["output"];
  /** How much of the output the model sees, in place of its own limit. */
  readonly tokenLimit?: number;
  /** What a code-mode cell gets, where that is not the output. */
  readonly value?: unknown;
  /** What Tiro says in the output and not in the value. The model is told whatever a cell prints. */
  readonly notes?: readonly string[];
  /** Set when the call failed or was refused. The output says why. */
  readonly isError?: true;
  /**
   * What must differ for a repeated call to count as progress, where that is not the whole output. Null for a
   * call that is right to repeat, such as a poll.
   */
  readonly fingerprint?: string | null;
}

/** A call that needs no permission. */
export interface PlainPlan {
  readonly effect?: undefined;
  run(signal: AbortSignal): Promise<ToolResult>;
}

type GatedItem = CommandItem | FileChangeItem | McpToolCallItem;

/** A call that must pass the gate. It knows nothing of approvals. */
export interface GatedPlan {
  readonly effect: Effect;
  /** Set where the effect is bound to an environment, whichever the call names. */
  readonly environmentId?: string;
  /** The item that an approval refers to. */
  readonly itemId: string;
  /** How it is shown while it is in progress, if it has an item of its own. */
  readonly item?: GatedItem;
  /** What the model is told when it may not run. */
  refusal(reason: string, wasDeclined: boolean): string;
  /** Gives the finished item, unless the work goes on after the call and the tool completes the item later. */
  run(permit: Permit, signal: AbortSignal): Promise<ToolResult & { readonly item?: GatedItem }>;
}

export type Plan = PlainPlan | GatedPlan;

/** A call whose arguments have been checked. */
export interface Invocation {
  /** The arguments as the tool has understood them. The default is the call's own. */
  readonly input?: unknown;
  /** Whether it must run with no other call beside it. */
  readonly isExclusive: boolean;
  /** Set if the call names its environment in another way than by `environment_id`. */
  readonly environmentId?: string;
  /** Works out what the call would do. It runs once the calls that it must wait for have ended. */
  plan(context: ToolContext): Plan | Promise<Plan>;
}

/** A call whose turn to run has come. */
export interface PendingCall {
  readonly call: CallEntry;
  readonly input: unknown;
  /** Takes it, or a changed copy, through the gate. Never rejects. */
  run(call: CallEntry): Promise<ToolResult>;
}

export interface Tool {
  readonly name: string;
  /** The namespace in which models that were trained on Codex call it. */
  readonly namespace?: string;
  /** Whether it may or must wait for a search to find it. Code mode declares none that still has this. */
  readonly deferral?: "allowed" | "required";
  /** Code mode declares it beside `exec`, and not inside. */
  readonly staysDirect?: true;
  /** The TypeScript type of its results' `value`. */
  readonly valueType?: string;
  spec(model: ModelInfo): ToolSpec;
  /** Throws a `ToolError` if the call does not fit the tool. */
  parse(call: CallEntry): Invocation;
}

/** A failure whose message is the call's whole result, and tells the model what to fix. */
export class ToolError extends Error {}
