// What every thread of a tree has, the root's too: the tools, its mail, and care for its own children.
import type { Contribution, FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Event, TurnEnd } from "../../protocol/events.ts";
import type { Tool } from "../../tools/tool.ts";
import { modelsTool } from "./models-tool.ts";
import { depthOf, ROOT } from "./paths.ts";
import { type Face, maxDepth } from "./settings.ts";
import type { Caller, Shared } from "./shared.ts";
import { agentTools } from "./tools.ts";
import type { Tree } from "./tree.ts";

const UNFINISHED_PHASES: readonly (string | null)[] = ["commentary", "partial_answer"];

export interface TreeAccess {
  /** Undefined until it is needed. */
  readonly current: Tree | undefined;
  load(): Promise<Tree>;
}

export class Member implements Caller {
  readonly context: FeatureContext;
  readonly path: string;
  readonly shared: Shared;
  readonly tree: TreeAccess;
  turn: FeatureTurn | undefined;
  readonly #modelsTool = modelsTool();
  readonly #tools = new Map<Face, readonly Tool[]>();

  constructor(context: FeatureContext, path: string, shared: Shared, tree: TreeAccess) {
    this.context = context;
    this.path = path;
    this.shared = shared;
    this.tree = tree;
  }

  get hasMail(): boolean {
    return this.tree.current?.mailbox.has(this.path, "message", "report") ?? false;
  }

  contribution(): Contribution {
    const { path, tree } = this;
    return {
      tools: () => this.#declared(),
      sections: () => tree.current?.sectionsFor(path) ?? [],
      carryOver: () => tree.current?.recapFor(path),
      takeMail: () => tree.current?.mailbox.take(path) ?? [],
      hasMail: () => this.hasMail,
      untilMail: (signal) => tree.current?.until(() => this.hasMail, signal),
      onTurnStart: (turn) => {
        this.turn = turn;
      },
      onEvent: (event) => this.#preempt(event),
      beforeStop: (turn) => this.#awaitChildren(turn),
      onTurnEnd: (_turn, end) => this.#endTurn(end),
      onInterrupt: () =>
        tree.current?.stopBelow(path, path === ROOT ? "user" : "code", `${path} was interrupted`),
    };
  }

  /** Whether its children may go on after its turn, which takes a front end that would hear of them. */
  get #leavesChildrenRunning(): boolean {
    const { isAttended, hearsOnlyTurns } = this.context.request;
    return this.path === ROOT && isAttended && !hearsOnlyTurns;
  }

  #declared(): readonly Tool[] {
    const { face, settings } = this.shared;
    if (!face) return [];
    const maySpawn = depthOf(this.path) < maxDepth(settings);
    const tools = this.#tools.get(face) ?? agentTools(this, face, maySpawn);
    this.#tools.set(face, tools);
    const { slug, catalog } = this.context.model;
    const hasChoice = maySpawn && catalog?.some((entry) => entry.slug !== slug && !entry.isHidden);
    return hasChoice ? [...tools, this.#modelsTool] : tools;
  }

  #preempt(event: Event): void {
    if (event.type !== "itemCompleted" || !this.turn || !this.hasMail) return;
    const { item } = event;
    const isPause =
      item.type === "reasoning" || (item.type === "agentMessage" && UNFINISHED_PHASES.includes(item.phase));
    if (!isPause || this.shared.settings.features?.defer_mailbox_preemption || this.turn.arrival().aborted)
      return;
    const reason = "the model should read its mail before it goes on";
    this.turn.report.decide({ kind: "mail", by: "code", outcome: "preempted", subject: this.path, reason });
    this.turn.cutResponse();
  }

  /** Reports are read together, once all are in. A message may be a question, so it is read at once. */
  async #awaitChildren(turn: FeatureTurn): Promise<undefined> {
    const { path } = this;
    const tree = this.tree.current;
    if (!tree || this.#leavesChildrenRunning) return;
    const isDone = (): boolean => !tree.hasWorkBelow(path) || tree.mailbox.has(path, "message");
    await tree.until(isDone, AbortSignal.any([turn.signal, turn.arrival()]));
    turn.signal.throwIfAborted();
  }

  #endTurn({ status }: TurnEnd): void {
    this.turn = undefined;
    if (status === "completed" || (status === "failed" && this.#leavesChildrenRunning)) return;
    const reason = `${this.path} ${status === "failed" ? "failed" : "was interrupted"}`;
    const tree = this.tree.current;
    const unfinished = tree?.below(this.path).filter(({ isBusy }) => isBusy) ?? [];
    if (unfinished.length > 0 && this.path === ROOT && !this.#leavesChildrenRunning) {
      const paths = unfinished.map(({ path }) => path).join(", ");
      this.shared.report.warn(
        `Stopped before the end of their work: ${paths}. The thread's next turn is told.`,
      );
    }
    tree?.stopBelow(this.path, "code", reason);
  }
}
