// The V2 tools, in which agents go by their paths.
import { ToolError } from "../../tools/tool.ts";
import { type Call, filled } from "./call.ts";
import { isBelow, ROOT } from "./paths.ts";
import { type SpawnOptions, spawnAgent } from "./spawn.ts";
import { messageText, wireStatus } from "./wording.ts";

const STOP_WAIT_MS = 10_000;

interface Addressed {
  readonly target: string;
  readonly message: string;
}

interface SpawnInput extends SpawnOptions {
  readonly task_name: string;
  readonly message: string;
  readonly fork_turns?: string;
}

export async function spawn(call: Call, input: SpawnInput): Promise<object> {
  const { task_name: name, message, fork_turns } = input;
  if (!/^[a-z0-9_]{1,64}$/.test(name)) throw new ToolError("`task_name` takes 1 to 64 of a-z, 0-9 and _.");
  const turns = fork_turns?.trim().toLowerCase() || "all";
  if (turns !== "all" && turns !== "none") throw new ToolError('`fork_turns` must be "all" or "none".');
  const order = { ...input, name, task: { text: filled(message) }, forks: turns === "all" };
  const { path, worktree } = (await spawnAgent(call, order)).record;
  return { task_name: path, ...(worktree && { worktree }) };
}

export function sendMessage(call: Call, { target, message }: Addressed): void {
  const { tree, caller } = call;
  const agent = call.isRoot(target) && caller.path !== ROOT ? undefined : call.other(target);
  const [to, text] = [agent?.path ?? ROOT, call.fitted(message)];
  call.countMessage();
  call.show("sendMessage", agent ? [agent] : [], text);
  if (agent) tree.residency.touch(agent);
  tree.shared.report.decide({
    kind: "mail",
    by: "model",
    outcome: "queued",
    subject: to,
    reason: `${caller.path} sent it`,
  });
  tree.mailbox.send(to, "message", messageText(caller.path, to, text));
}

export async function followUp(call: Call, { target, message }: Addressed): Promise<void> {
  const agent = call.other(target);
  call.show("followupTask", [agent], filled(message));
  await call.assign(agent, { text: message });
}

export async function wait(call: Call, { timeout_ms }: { timeout_ms?: number }): Promise<object> {
  const { tree, caller } = call;
  const {
    min_wait_timeout_ms: least = 10_000,
    max_wait_timeout_ms: most = 3_600_000,
    default_wait_timeout_ms: usual = 30_000,
  } = tree.shared.settings.features?.multi_agent_v2 ?? {};
  if (timeout_ms !== undefined && timeout_ms > most)
    throw new ToolError(`\`timeout_ms\` must be at most ${most}.`);
  call.show("wait", []);
  // With no agent at work, nothing can reach the root.
  const isDone = (): boolean => caller.hasMail || (caller.path === ROOT && !tree.hasWorkBelow(ROOT));
  const isLate = await call.wait(isDone, Math.min(Math.max(timeout_ms ?? usual, least), most));
  return { message: isLate ? "Wait timed out." : "Wait completed.", timed_out: isLate };
}

export function list(call: Call, { path_prefix }: { path_prefix?: string }): object {
  const given = path_prefix?.replace(/\/$/, "") || ROOT;
  const prefix = given.startsWith("/") ? given : `${call.caller.path}/${given}`;
  const children = call.tree
    .below(ROOT)
    .map(({ path, record }) => ({ agent_name: path, agent_status: wireStatus(record.state) }));
  const agents = [{ agent_name: ROOT, agent_status: "running" }, ...children];
  return { agents: agents.filter(({ agent_name }) => agent_name === prefix || isBelow(agent_name, prefix)) };
}

export async function interrupt(call: Call, { target }: { target: string }): Promise<object> {
  const agent = call.other(target);
  call.show("interruptAgent", [agent]);
  const previous = agent.record.state;
  agent.stop("model", `${call.caller.path} interrupted it`);
  await call.tree.until(() => !agent.isBusy, call.signal, STOP_WAIT_MS);
  return { previous_status: wireStatus(previous) };
}
