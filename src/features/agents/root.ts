// The root's part. It owns the tree, which is loaded only once there is an agent.
import * as v from "valibot";
import { once } from "../../base/async.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import type { Event } from "../../protocol/events.ts";
import { agentLine } from "../../protocol/extensions/agent-text.ts";
import type { AgentSummary } from "../../protocol/extensions/agents.ts";
import { isSpent } from "../../protocol/extensions/goals.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import { ToolError } from "../../tools/tool.ts";
import { Member, type TreeAccess } from "./member.ts";
import { ROOT } from "./paths.ts";
import { PermissionWatch } from "./permission-watch.ts";
import { readRoles } from "./roles.ts";
import { faceFor, readAgentSettings } from "./settings.ts";
import type { Shared } from "./shared.ts";
import type { Tree } from "./tree.ts";

const PERMISSIONS_CHANGED = "the user changed the permissions";

export class Root implements TreeAccess {
  current: Tree | undefined;
  readonly #context: FeatureContext;
  readonly #member: Member;
  #loading: Promise<Tree> | undefined;
  #unloading: Promise<unknown> = Promise.resolve();
  readonly #permissions: PermissionWatch;

  constructor(context: FeatureContext) {
    const settings = readAgentSettings(context.config);
    const shared: Shared = {
      settings,
      get face() {
        return faceFor(settings, context.model);
      },
      report: {
        warn: context.report.warn,
        decide: (ruling) => (this.#member.turn?.report ?? context.report).decide(ruling),
      },
      roles: once(() => readRoles(context.config, context.report.warn)),
    };
    this.#context = context;
    this.#member = new Member(context, ROOT, shared, this);
    this.#permissions = new PermissionWatch(context);
  }

  load(): Promise<Tree> {
    this.#loading ??= this.#unloading.then(async () => {
      const { Tree } = await import("./tree.ts");
      const { shared } = this.#member;
      this.current = new Tree(this.#context, shared, {
        onMail: () => this.#wake(),
        join: (context, path, tree) => this.#join(context, path, tree),
      });
      return this.current;
    });
    return this.#loading;
  }

  contribution(): Contribution {
    const common = this.#member.contribution();
    return {
      ...common,
      beforeStep: async () => {
        await this.#settleChange();
        await this.#loadIfUsed();
      },
      onEvent: (event) => {
        common.onEvent?.(event);
        this.#follow(event);
      },
      onTurnEnd: async (turn, end) => {
        await common.onTurnEnd?.(turn, end);
        if (end.status === "completed" && turn.task === "regular" && this.#member.hasMail) this.#wake();
        await this.#settleChange();
      },
      commands: [{ name: "agents", summary: "List the sub-agents", run: () => this.#describe() }],
      requests: () => ({ listAgents: { params: v.object({}), run: () => this.#list() } }),
      close: async () => {
        await Promise.all([this.#unloading, this.current?.unloadAll("Tiro was closed")]);
      },
    };
  }

  #join(context: FeatureContext, path: string, tree: Tree): Contribution {
    const member = new Member(context, path, this.#member.shared, { current: tree, load: async () => tree });
    const inherited = this.#permissions.current;
    return {
      ...member.contribution(),
      // No event tells of a change of profile, and an idle root takes no step that would notice it.
      beforeEffect: () => {
        if (this.#permissions.current === inherited) return;
        void tree.unloadAll(PERMISSIONS_CHANGED);
        throw new ToolError(`Not done, because ${PERMISSIONS_CHANGED}.`);
      },
    };
  }

  async #loadIfUsed(): Promise<Tree | undefined> {
    return this.#context.readState("agents") === undefined ? this.current : this.load();
  }

  async #list(): Promise<AgentSummary[]> {
    const agents = (await this.#loadIfUsed())?.below(ROOT) ?? [];
    return agents.map(({ summary }) => summary).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  async #describe(): Promise<CommandResult> {
    const lines = (await this.#list()).map((agent) => `${agent.threadId}  ${agentLine(agent)}`);
    return { type: "text", text: lines.join("\n") || "This thread has no sub-agents." };
  }

  #wake(): void {
    if (this.#member.turn || !this.#member.shared.settings.features?.wake_on_agent_messages) return;
    this.#context.post({ role: "developer", text: "An agent has written to you.", wakes: true });
  }

  #follow(event: Event): void {
    if (event.type === "rewound") this.#abandon();
    if (event.type === "goalChanged" && event.goal?.status === "budgetLimited" && isSpent(event.goal))
      this.current?.stopBelow(ROOT, "code", "the goal's token budget is spent");
    if (event.type === "settingsChanged" && this.#permissions.noteAnnounced(event.info))
      void this.current?.unloadAll(PERMISSIONS_CHANGED);
  }

  /** A change holds from the next step, so until then a child can still be opened with the old permissions. */
  async #settleChange(): Promise<void> {
    if (this.#permissions.noteInForce()) await this.current?.unloadAll(PERMISSIONS_CHANGED);
  }

  /** The next step reads the tree anew, as it was at that point of the conversation. */
  #abandon(): void {
    if (!this.current) return;
    this.current.ledger.freeze();
    this.#unloading = this.current.unloadAll("the conversation was rewound");
    this.current = undefined;
    this.#loading = undefined;
  }
}
