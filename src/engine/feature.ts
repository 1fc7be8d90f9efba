import type { Config, ProcessEnv } from "../config/config.ts";
import type { Section } from "../context/sections.ts";
import type { Environment } from "../environment/environment.ts";
import type { Commons } from "../environment/local/commons.ts";
import type { Model, ModelInfo } from "../model/model.ts";
import type { GateTurn, HookQuestion, HookVerdict, Reviewer } from "../permissions/approver.ts";
import type { Effect } from "../permissions/effect.ts";
import type { Event, FeatureEvent, Mail, TaskKind, TurnEnd } from "../protocol/events.ts";
import type { ReviewTarget } from "../protocol/extensions/review.ts";
import type { HistoryEntry, MessageEntry } from "../protocol/history.ts";
import type { AnswerTo, Inquiry } from "../protocol/inquiries.ts";
import type { UserInput } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Handlers } from "../protocol/requester.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { ThreadHandle } from "../protocol/thread-handle.ts";
import type {
  CommandInfo,
  CommandResult,
  FilesRewound,
  Rewind,
  ThreadRequests,
} from "../protocol/thread-requests.ts";
import type { TokenUsage } from "../protocol/usage.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { SavedOutput } from "../store/saved-output.ts";
import type { PendingCall, Tool, ToolResult } from "../tools/tool.ts";
import type { Site } from "./site.ts";

type Later<T> = T | Promise<T>;

export type AnyEffect = Effect | { readonly type: "userShell" };

/** What a feature may use of the thread that it joins. */
export interface FeatureContext {
  readonly threadId: string;
  readonly request: ThreadRequest;
  /** The rollout; undefined for an ephemeral thread. */
  readonly path: string | undefined;
  readonly env: ProcessEnv;
  /** The folder of the running bundle, which holds the workers. */
  readonly distFolder: string;
  /** The helper processes that the engine's threads share. */
  readonly commons: Commons | undefined;
  /**
   * These five follow the thread's settings, which can change between steps. Read them anew each time. `config`
   * is as the user set it, which tells what earlier turns could write. What plan mode leaves of it is in `sites`.
   */
  readonly config: Config;
  readonly model: ModelInfo;
  /** The primary environment's. If that is another machine, its paths are in `sites[0].config`, not `config`. */
  readonly environment: Environment;
  readonly confinement: Confinement | undefined;
  /** Every environment of the thread, the primary first. */
  readonly sites: readonly [Site, ...Site[]];
  /** Where a text that is cut can be kept whole, on this machine. */
  readonly saved: SavedOutput;
  /** Works between turns too. */
  readonly report: Pick<Reporter, "decide" | "warn">;
  history(): readonly HistoryEntry[];
  /** The ids of the conversation's turns, oldest first, earlier runs' included. */
  turnIds(): readonly string[];
  post(mail: Mail): void;
  /** Aborts once a feature has mail for the model. It is watched for as long as `until` has not aborted. */
  mailArrival(until: AbortSignal): AbortSignal;
  emit(event: FeatureEvent): void;
  /** The thread as its front end has it. A request that needs it idle must not be awaited in a handler. */
  readonly thread: Omit<ThreadHandle, "events">;
  /** A JSON value that is kept with the thread, and follows its forks and rewinds. Check what is read. */
  readState(key: string): unknown;
  saveState(key: string, value: unknown): void;
  /** How many tokens may be added before the history is compacted. */
  tokensLeft(): number;
  /** Counts a request of the feature's own against the budget. */
  spend(usage: TokenUsage): void;
  /** The same, and adds it to the thread's total, under its latest turn. */
  countUsage(usage: TokenUsage): void;
  /** Empties the window before the next step, with no summary. */
  startFreshWindow(): void;
  /**
   * A thread that is not stored, has only the features that its model needs, and has nobody to ask. What it
   * spends counts against this thread's budget. If it does the work of `turn`, this thread's guards hold in it.
   */
  openSideThread(config: Config, turn?: FeatureTurn): Promise<ThreadHandle>;
  /**
   * A thread with every feature, for work that a turn of this one has begun. Its questions go to this thread's
   * front end, its usage counts toward this thread's, and its effects in this workspace toward the running turn.
   */
  openChild(child: Child): Promise<ThreadHandle>;
  openModel(config: Config["model"]): Promise<Model>;
}

export interface Child {
  /** What the user is told that it is called. */
  readonly name: string;
  readonly config: Config;
  readonly request: ThreadRequest;
  /** It comes before the host's. */
  readonly feature: Feature;
  /** What a new thread begins with. */
  readonly history: readonly HistoryEntry[];
}

/** The running turn, as a feature sees it. */
export interface FeatureTurn extends GateTurn {
  readonly id: string;
  readonly task: TaskKind;
  /** Aborts once something waits for the model's next step, such as the user's input. Ask anew for each wait. */
  arrival(): AbortSignal;
  /** Ends the response that is streaming, and goes on to the next step. */
  cutResponse(): void;
  /** Asks the front end. If nobody attends the thread, only its own tools' calls get an answer. */
  inquire<Asked extends Inquiry>(inquiry: Asked, signal: AbortSignal): Promise<AnswerTo<Asked>>;
}

export interface RequestEnd {
  readonly status: "completed" | "failed" | "cancelled";
  readonly error: string | undefined;
  readonly usage: TokenUsage | undefined;
  /** How much is left of the nearest rate limit, if the server says. */
  readonly headroomPercent?: number;
}

export interface SummaryRequest {
  readonly model: string;
  readonly isInBackground: boolean;
}

/** The text between `<tag>` and `</tag>` in an answer. The history keeps it. */
export interface Span {
  readonly tag: string;
  /** It streams as a `plan` item. Otherwise it is not shown. */
  readonly isPlan?: true;
  /** Nothing asked the model for it, so all other text is shown exactly as it comes. */
  readonly isStray?: true;
  onText?(text: string): void;
}

export interface FeatureCommand extends CommandInfo {
  /** It is refused while a turn runs, and no turn starts until it is done. */
  readonly needsIdle?: true;
  run(argument: string): Later<CommandResult>;
}

/** What a feature adds to one thread. An error that a handler throws fails the turn. */
export interface Contribution {
  /** Asked before each step. The same objects keep the prompt cached. */
  tools?(turn: FeatureTurn | undefined): Later<readonly Tool[]>;
  /**
   * Given the tools, gives those to declare to the model instead. The others stay callable. It is asked again
   * only when the tools or the model change, and gets what the features before it gave.
   */
  wrapTools?(tools: readonly Tool[]): Later<readonly Tool[]>;
  /** Asked before each step. A section is told when it differs from what the model last saw. */
  sections?(): Later<readonly Section[]>;
  /** What the model should be told before its next step. */
  takeNews?(): string | undefined;
  /** Taken before each step. Each is stored before the next is asked for. */
  takeMail?(): Iterable<Mail>;
  /** Whether it has mail for which the turn must go on. */
  hasMail?(): boolean;
  /** Resolves once `hasMail` holds, or `signal` aborts. Undefined if no mail can come. */
  untilMail?(signal: AbortSignal): Promise<void> | undefined;
  /** How far the prompt may grow past its limit before it is compacted, as far as the window allows. */
  readonly spareTokens?: number;
  /** What a compaction must keep, whatever the summary says. */
  carryOver?(): Later<string | undefined>;
  /** Answers approvals while the config asks for an automatic reviewer. */
  readonly reviewer?: Reviewer;

  onTurnStart?(turn: FeatureTurn): Later<void>;
  /** The settings for the step are in force, and the prompt is not yet up to date. */
  beforeStep?(turn: FeatureTurn): Later<void>;
  /** Gives the messages that go behind the user's. With `refuse`, the model never sees the input. */
  onInput?(
    input: readonly UserInput[],
    turn: FeatureTurn,
  ): Later<{ readonly add?: readonly MessageEntry[]; readonly refuse?: string } | undefined>;
  /**
   * Hears of each call that the model makes, once it is in the history and before it runs. Not in code mode,
   * where the history does not show which calls a cell will make.
   */
  onCall?(turn: GateTurn): void;
  /** Wraps every call, those of code mode too. */
  aroundCall?(pending: PendingCall, turn: FeatureTurn): Promise<ToolResult>;
  /** What it adds to a side thread that does the work of `turn`, such as a review's. */
  guardSideThread?(side: FeatureContext, turn: FeatureTurn): Contribution | undefined;
  /** Answers an approval before the reviewer or the user is asked, or leaves it to them. */
  onApproval?(
    question: HookQuestion,
    turn: FeatureTurn,
    signal: AbortSignal,
  ): Promise<HookVerdict | undefined>;
  /** Is told of each step's request to the model, and gives what hears of its end. */
  onRequest?(turn: FeatureTurn): Later<((end: RequestEnd) => Later<void>) | undefined>;
  /** The same for a request for a summary. One in the background may outlive its turn. */
  onSummaryRequest?(
    request: SummaryRequest,
    turn: FeatureTurn,
  ): Later<((end: RequestEnd) => Later<void>) | undefined>;
  /** The gate has let an effect pass, or the user runs a command of their own, in `site`. It waits for this. */
  beforeEffect?(effect: AnyEffect, turn: FeatureTurn, site: Site): Later<void>;
  /** The same for a child's effect between this thread's turns. What it gives is called once a patch has ended. */
  beforeIdleEffect?(effect: AnyEffect, site: Site, child: string): Promise<(() => void) | undefined>;
  /** The model wants to end the turn. A message that this gives goes to the model, and the turn goes on. */
  beforeStop?(turn: FeatureTurn): Later<MessageEntry | undefined>;
  onCompaction?(phase: "before" | "after", trigger: "auto" | "manual", turn: FeatureTurn): Later<void>;
  /** However the turn ended. Its signal has aborted, but it can still report. An error is only a warning. */
  onTurnEnd?(turn: FeatureTurn, end: TurnEnd): Later<void>;

  /** The front end has sent an interrupt, whether or not a turn runs. */
  onInterrupt?(): void;
  /** Hears of all that the front end does, just before it. It must not throw. */
  onEvent?(event: Event): void;
  /** Spans of the model's answers that are not shown as part of them. Asked at each step. */
  spans?(): readonly Span[];
  /** Does the work of a review turn. */
  review?(target: ReviewTarget, turn: FeatureTurn): Promise<void>;
  /** Puts the files back as they were before a turn, or throws and writes nothing. */
  rewindFiles?(rewind: Rewind): Promise<FilesRewound>;
  readonly commands?: readonly FeatureCommand[];
  requests?(): Later<Partial<Handlers<ThreadRequests, unknown>>>;
  close?(): Promise<void>;
}

/** The seam by which features plug in. The engine imports none of them; the host passes them in. */
export type Feature = (context: FeatureContext) => Later<Contribution>;
