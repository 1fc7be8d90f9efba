import { createWorktree } from "../../environment/local/worktree.ts";
import { type HistoryEntry, isCall, isCallOutput } from "../../protocol/history.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Agent } from "./agent.ts";
import type { Call, Task } from "./call.ts";
import { checkMayMove, narrowsToReadOnly } from "./child-config.ts";
import type { AgentRecord } from "./ledger.ts";
import { depthOf, ROOT } from "./paths.ts";
import type { Role } from "./roles.ts";
import { maxDepth } from "./settings.ts";

const NICKNAMES = [
  "Alder",
  "Birch",
  "Cedar",
  "Elm",
  "Fir",
  "Hazel",
  "Larch",
  "Maple",
  "Oak",
  "Pine",
  "Rowan",
  "Yew",
];

export interface SpawnOptions {
  readonly model?: string;
  readonly reasoning_effort?: string;
  readonly agent_type?: string;
  readonly worktree?: boolean;
}

interface Order extends SpawnOptions {
  /** The last part of its path. The default is made from its nickname. */
  readonly name?: string;
  readonly task: Task;
  readonly forks: boolean;
}

export function spawnAgent(call: Call, order: Order): Promise<Agent> {
  const { tree, caller } = call;
  call.show("spawnAgent", [], order.task.text);
  if (depthOf(caller.path) >= maxDepth(tree.shared.settings))
    throw call.refusal(caller.path, "Agent depth limit reached. Solve the task yourself.");
  const role = roleNamed(order.agent_type, tree.shared.roles());
  const history = order.forks ? settledHistory(caller.context.history()) : [];

  return tree.residency.inOrder(async () => {
    const draft = draftOf(call, order, role);
    if (tree.at(draft.path)) throw new ToolError(`agent path \`${draft.path}\` already exists`);
    await tree.residency.makeRoom(draft.path);
    const record = order.worktree ? { ...draft, worktree: await newWorktree(call, draft) } : draft;
    const thread = await tree.residency.open(record, { type: "new" }, history);
    const { id, model } = thread.info;
    const agent = tree.add({ ...record, id, threadId: id });
    tree.residency.admit(agent, thread);
    call.receivers = [agent];
    const reason = `thread ${id} runs on ${model}, with ${order.forks ? "its parent's" : "no"} history`;
    tree.shared.report.decide({
      kind: "agent",
      by: "model",
      outcome: "spawned",
      subject: agent.path,
      reason,
    });
    if (call.signal.aborted) agent.update({ state: { status: "interrupted", message: "it never began" } });
    call.start(agent, order.task);
    return agent;
  }, call.signal);
}

function roleNamed(name: string | undefined, roles: readonly Role[]): Role | undefined {
  const role = roles.find((each) => each.name === name);
  if (role || !name?.trim() || name === "default") return role;
  const names = new Set(["default", ...roles.map((each) => each.name)]);
  throw new ToolError(`unknown agent_type ${JSON.stringify(name)}. The roles are: ${[...names].join(", ")}`);
}

/** Its record, but for the ids that its thread will give it. */
function draftOf({ tree, caller }: Call, order: Order, role: Role | undefined): AgentRecord {
  const parent = tree.at(caller.path)?.record;
  const defaults = tree.shared.settings.agents;
  const ofRole = (key: string): string | undefined => {
    const value = role?.settings[key];
    return typeof value === "string" ? value : undefined;
  };
  const nickname = freeNickname(role?.nicknames ?? NICKNAMES, tree.below(ROOT));
  const effort = order.reasoning_effort?.trim() || ofRole("model_reasoning_effort");
  return {
    type: "agent",
    id: "",
    threadId: "",
    rootThreadId: tree.root.threadId,
    path: `${caller.path}/${order.name ?? nameFrom(nickname)}`,
    nickname,
    role: role?.name ?? null,
    model:
      order.model?.trim() || ofRole("model") || defaults?.default_subagent_model || parent?.model || null,
    effort: effort || defaults?.default_subagent_reasoning_effort || parent?.effort || null,
    isReadOnly: narrowsToReadOnly(role) || (parent?.isReadOnly ?? false),
    worktree: parent?.worktree ?? null,
    state: { status: "pendingInit", message: null },
  };
}

function nameFrom(nickname: string): string {
  return nickname.toLowerCase().replace(/\W/g, "_");
}

function freeNickname(candidates: readonly string[], agents: readonly Agent[]): string {
  const taken = new Set(agents.map(({ record }) => nameFrom(record.nickname)));
  for (let round = 1; ; round++) {
    const names = candidates.map((name) => (round === 1 ? name : `${name} ${round}`));
    const free = names.find((name) => !taken.has(nameFrom(name)));
    if (free) return free;
  }
}

function newWorktree({ caller, tree }: Call, { isReadOnly }: AgentRecord): Promise<string> {
  const { config, env } = caller.context;
  if (isReadOnly || tree.root.thread.info.mode === "plan")
    throw new ToolError("A read-only agent needs no worktree. Spawn it without one.");
  checkMayMove(config);
  return createWorktree(config, env);
}

/** Without the calls that are still running, such as this one, and the reasoning that led to them. */
function settledHistory(history: readonly HistoryEntry[]): HistoryEntry[] {
  const answered = new Set<string>();
  const kept: HistoryEntry[] = [];
  let isNextKept = false;
  for (const entry of history.toReversed()) {
    if (isCallOutput(entry)) answered.add(entry.call_id);
    if (entry.type !== "reasoning") isNextKept = !isCall(entry) || answered.delete(entry.call_id);
    if (isNextKept) kept.push(entry);
  }
  return kept.reverse();
}
