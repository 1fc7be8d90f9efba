import { waitAtMost } from "../../base/async.ts";
import { MAX_TIMER_MS } from "../../config/providers.ts";
import { type Section, taggedSection } from "../../context/sections.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { agentLine, isAtWork } from "../../protocol/extensions/agent-text.ts";
import { Agent, type Stopper } from "./agent.ts";
import { type AgentRecord, Ledger, type Letter } from "./ledger.ts";
import { Mailbox } from "./mailbox.ts";
import { isBelow, parentOf, ROOT } from "./paths.ts";
import { Residency } from "./residency.ts";
import type { Shared } from "./shared.ts";
import { listText, reportText, roleText } from "./wording.ts";

const DEFAULT_RUNTIME_SECONDS = 3600;
const RECAPPED_AGENTS = 30;

interface Owner {
  /** There is mail for the root that is worth a turn. */
  onMail(): void;
  /** Gives a child's thread its part in the tree. */
  join(context: FeatureContext, path: string, tree: Tree): Contribution;
}

/** All the agents below one root, and their mail. */
export class Tree {
  readonly root: FeatureContext;
  readonly shared: Shared;
  readonly ledger: Ledger;
  readonly mailbox: Mailbox;
  readonly residency: Residency;
  readonly #agents = new Map<string, Agent>();
  readonly #watchers = new Set<() => void>();
  readonly #owner: Owner;

  constructor(root: FeatureContext, shared: Shared, owner: Owner) {
    this.root = root;
    this.shared = shared;
    this.#owner = owner;
    this.residency = new Residency({
      root,
      shared,
      at: (path) => this.at(path),
      join: (context, path) => owner.join(context, path, this),
    });
    this.ledger = new Ledger(root);
    this.mailbox = new Mailbox(this.ledger, (letter) => this.#onLetter(letter));
    for (const [slot, record] of this.ledger.all("agent")) this.#enrol(slot, record);
    for (const agent of this.below(ROOT).filter(({ record }) => isAtWork(record))) {
      const state = { status: "interrupted", message: "the run that started it has ended" } as const;
      this.#report(agent, state);
      agent.update({ state });
    }
  }

  at(path: string): Agent | undefined {
    return this.#agents.get(path);
  }

  /** Oldest first. */
  below(path: string): Agent[] {
    return [...this.#agents.values()].filter((agent) => isBelow(agent.path, path));
  }

  add(record: AgentRecord): Agent {
    return this.#enrol(this.ledger.add(record), record);
  }

  hasWorkBelow(path: string): boolean {
    return this.below(path).some(({ isBusy }) => isBusy);
  }

  stopBelow(path: string, by: Stopper, reason: string): void {
    for (const agent of this.below(path)) agent.stop(by, reason);
  }

  /** Resolves when `isDone` holds, `ms` have passed or `signal` aborts. */
  async until(isDone: () => boolean, signal?: AbortSignal, ms = MAX_TIMER_MS): Promise<void> {
    let look = (): void => undefined;
    const done = new Promise<void>((resolve) => {
      look = () => isDone() && resolve();
    });
    this.#watchers.add(look);
    look();
    await waitAtMost(Math.min(ms, MAX_TIMER_MS), done, signal);
    this.#watchers.delete(look);
  }

  /** `reason` completes "interrupted, because …". */
  unloadAll(reason: string): Promise<void> {
    this.stopBelow(ROOT, "code", reason);
    return this.residency.inOrder(async () => {
      this.stopBelow(ROOT, "code", reason);
      await Promise.all(this.below(ROOT).map((agent) => this.residency.unload(agent)));
    });
  }

  sectionsFor(path: string): Section[] {
    const children = this.below(path)
      .map(({ record }) => record)
      .filter((record) => parentOf(record.path) === path && record.state.status !== "shutdown");
    return [
      taggedSection("developer", "multi_agent_role", path === ROOT ? undefined : roleText(path)),
      taggedSection("developer", "subagents", listText(this.shared.face, children)),
    ];
  }

  recapFor(path: string): string | undefined {
    const lines = this.below(path).map(({ record, summary }) => `- ${record.id} ${agentLine(summary)}`);
    return lines.length > 0 ? `Your sub-agents:\n${lines.slice(-RECAPPED_AGENTS).join("\n")}` : undefined;
  }

  #enrol(slot: number, record: AgentRecord): Agent {
    const seconds = this.shared.settings.agents?.job_max_runtime_seconds ?? DEFAULT_RUNTIME_SECONDS;
    const agent = new Agent(record, {
      report: this.shared.report,
      maxRuntimeMs: Math.min(seconds * 1000, MAX_TIMER_MS),
      save: (changed) => this.ledger.set(slot, changed),
      onEnd: (ended, state) => this.#report(ended, state),
      onChange: ({ summary }) => {
        this.root.emit({ type: "agentUpdated", agent: summary });
        this.#changed();
      },
    });
    this.#agents.set(record.path, agent);
    return agent;
  }

  /** An idle parent would never read it, so it goes to the nearest ancestor that will. */
  #report(agent: Agent, state: AgentRecord["state"]): void {
    let to = parentOf(agent.path);
    while (this.at(to)?.isBusy === false) to = parentOf(to);
    this.residency.touch(agent);
    const reason = `${to} is told that it is ${state.status}`;
    this.shared.report.decide({
      kind: "agent",
      by: "code",
      outcome: "reported",
      subject: agent.path,
      reason,
    });
    this.mailbox.send(to, "report", reportText(this.shared.face, { ...agent.record, state }, to));
    if (to === ROOT && state.status !== "interrupted") this.#owner.onMail();
  }

  #onLetter({ to, kind }: Letter): void {
    if (to === ROOT && kind === "message") this.#owner.onMail();
    this.#changed();
  }

  #changed(): void {
    for (const look of this.#watchers) look();
  }
}
