// Which agents are in memory.
import { abortable } from "../../base/async.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import type { HistoryEntry } from "../../protocol/history.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { Agent } from "./agent.ts";
import { type Ancestor, childConfig } from "./child-config.ts";
import type { AgentRecord } from "./ledger.ts";
import { depthOf, parentOf } from "./paths.ts";
import type { Role } from "./roles.ts";
import { capacity } from "./settings.ts";
import { refusal, type Shared } from "./shared.ts";

interface Tree {
  readonly root: FeatureContext;
  readonly shared: Shared;
  at(path: string): Agent | undefined;
  join(context: FeatureContext, path: string): Contribution;
}

export class Residency {
  readonly #tree: Tree;
  /** The one that was used longest ago comes first. */
  readonly #residents = new Set<Agent>();
  readonly #contexts = new Map<string, FeatureContext>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /**
   * Whatever loads or unloads goes through here, so that two calls cannot take one place. A call gives its `signal`,
   * because the work ahead of it may be waiting for its own agent to end.
   */
  inOrder<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const ahead = this.#queue;
    const result = (signal ? abortable(ahead, signal) : ahead).then(() => {
      signal?.throwIfAborted();
      return work();
    });
    this.#queue = result.then(
      () => undefined,
      () => ahead,
    );
    return result;
  }

  /** V2 unloads an idle agent. In V1 the model frees a place by closing one. */
  async makeRoom(subject: string): Promise<void> {
    const { settings, face } = this.#tree.shared;
    const limit = capacity(settings, face);
    while (this.#residents.size >= limit) {
      const idle = face === "v2" ? [...this.#residents].find(({ isBusy }) => !isBusy) : undefined;
      const advice = face === "v2" ? "Wait for one to finish." : "Close one that has finished.";
      if (!idle)
        throw refusal(this.#tree.shared, subject, `Agent limit reached: ${limit} are open. ${advice}`);
      this.#decide("unloaded", idle.path, `${subject} needs its place`);
      await this.unload(idle);
    }
  }

  admit(agent: Agent, thread: ThreadHandle): void {
    agent.attach(thread);
    this.#residents.add(agent);
  }

  touch(agent: Agent): void {
    if (this.#residents.delete(agent)) this.#residents.add(agent);
  }

  async load(agent: Agent): Promise<void> {
    if (agent.isLoaded) return this.touch(agent);
    await this.makeRoom(agent.path);
    const { record, history } = agent;
    const rootThreadId = this.#tree.root.threadId;
    const query = { type: "named", idOrName: record.threadId } as const;
    const stored = { type: record.rootThreadId === rootThreadId ? "resume" : "fork", query } as const;
    const thread = await this.open(record, history ? { type: "new" } : stored, history ?? []);
    agent.history = undefined;
    this.admit(agent, thread);
    if (thread.info.id !== record.threadId) agent.update({ threadId: thread.info.id, rootThreadId });
    this.#decide("reloaded", agent.path, "it is needed again");
  }

  async unload(agent: Agent): Promise<void> {
    await agent.unload();
    const context = this.#contexts.get(agent.path);
    if (context?.request.ephemeral) agent.history = context.history();
    this.#contexts.delete(agent.path);
    this.#residents.delete(agent);
  }

  open(
    record: AgentRecord,
    start: ThreadRequest["start"],
    history: readonly HistoryEntry[],
  ): Promise<ThreadHandle> {
    const tree = this.#tree;
    const { root, shared } = tree;
    const { path, nickname, role } = record;
    const isReadOnly = record.isReadOnly || root.thread.info.mode === "plan";
    const roles = { own: this.#roleNamed(role), above: this.#rolesAbove(path) };
    const agent = {
      rootThreadId: root.threadId,
      rootRollout: root.path ?? null,
      parentThreadId: tree.at(parentOf(path))?.record.threadId ?? root.threadId,
      depth: depthOf(path),
      path,
      nickname,
      role,
    };
    return root.openChild({
      name: `Agent ${path}`,
      config: childConfig(root.config, { ...record, isReadOnly }, roles, shared.report.warn),
      // The config comes from the root's as it is now, whatever the child's last turn had.
      request: {
        ...root.request,
        start,
        agent,
        mayWiden: true,
        mayReplaceModel: false,
        source: "subagent",
        threadSource: "subagent",
      },
      history,
      feature: (context) => {
        this.#contexts.set(path, context);
        return tree.join(context, path);
      },
    });
  }

  #roleNamed(name: string | null): Role | undefined {
    return this.#tree.shared.roles().find((role) => role.name === name);
  }

  #rolesAbove(path: string): Ancestor[] {
    const parent = this.#tree.at(parentOf(path))?.record;
    if (!parent) return [];
    const role = this.#roleNamed(parent.role);
    return [...this.#rolesAbove(parent.path), ...(role ? [{ role, model: parent.model }] : [])];
  }

  #decide(outcome: "unloaded" | "reloaded", subject: string, reason: string): void {
    this.#tree.shared.report.decide({ kind: "agent", by: "code", outcome, subject, reason });
  }
}
