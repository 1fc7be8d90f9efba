// The V1 tools, in which agents go by their ids.
import { uuidV7 } from "../../base/ids.ts";
import type { UserInput } from "../../protocol/items.ts";
import { clamp } from "../../tools/shell/limits.ts";
import { ToolError } from "../../tools/tool.ts";
import { type Call, filled, type Task } from "./call.ts";
import { isBelow } from "./paths.ts";
import { type SpawnOptions, spawnAgent } from "./spawn.ts";
import { wireStatus } from "./wording.ts";

const WAIT = { leastMs: 10_000, usualMs: 30_000, mostMs: 3_600_000 };

type TaskItem = Partial<Record<"type" | "text" | "path" | "name" | "image_url" | "audio_url", string>>;

interface TaskInput {
  readonly message?: string;
  readonly items?: readonly TaskItem[];
}

export async function spawn(
  call: Call,
  input: TaskInput & SpawnOptions & { fork_context?: boolean },
): Promise<object> {
  const order = { ...input, task: taskOf(input), forks: input.fork_context ?? false };
  const { id, nickname, worktree } = (await spawnAgent(call, order)).record;
  return { agent_id: id, nickname, ...(worktree && { worktree }) };
}

export async function sendInput(
  call: Call,
  input: TaskInput & { target: string; interrupt?: boolean },
): Promise<object> {
  const task = taskOf(input);
  const agent = call.other(input.target);
  call.show("sendInput", [agent], task.text);
  if (input.interrupt) agent.stop("model", `${call.caller.path} gave it another task`);
  await call.assign(agent, task);
  return { submission_id: uuidV7() };
}

export async function wait(call: Call, input: { targets: string[]; timeout_ms?: number }): Promise<object> {
  const { targets, timeout_ms = WAIT.usualMs } = input;
  if (targets.length === 0) throw new ToolError("`targets` is empty. Name the agents to wait for.");
  if (timeout_ms <= 0) throw new ToolError("`timeout_ms` must be greater than zero.");
  call.show(
    "wait",
    targets.flatMap((target) => call.find(target) ?? []),
  );
  const ended = (): string[] => targets.filter((target) => !call.find(target)?.isBusy);
  const isLate = await call.wait(() => ended().length > 0, clamp(timeout_ms, WAIT.leastMs, WAIT.mostMs));
  const statuses = ended().map((target) => {
    const state = call.find(target)?.record.state ?? { status: "notFound", message: null };
    return [target, wireStatus(state)];
  });
  return { status: Object.fromEntries(statuses), timed_out: isLate };
}

export async function close(call: Call, { target }: { target: string }): Promise<object> {
  const { tree, caller } = call;
  const agent = call.other(target);
  if (!isBelow(agent.path, caller.path))
    throw call.refusal(agent.path, "An agent may close only those that it started, and theirs.");
  call.show("closeAgent", [agent]);
  const previous = agent.record.state;
  const reason = `${caller.path} closed ${agent.path}`;
  await tree.residency.inOrder(async () => {
    const family = [agent, ...tree.below(agent.path)].filter(
      ({ record }) => record.state.status !== "shutdown",
    );
    for (const member of family) member.stop("model", reason);
    for (const member of family) {
      await tree.residency.unload(member);
      member.update({ state: { status: "shutdown", message: null } });
      tree.shared.report.decide({
        kind: "agent",
        by: "model",
        outcome: "closed",
        subject: member.path,
        reason,
      });
    }
  }, call.signal);
  return { previous_status: wireStatus(previous) };
}

export async function resume(call: Call, { id }: { id: string }): Promise<object> {
  const { residency } = call.tree;
  const agent = call.other(id);
  call.show("resumeAgent", [agent]);
  await residency.inOrder(() => residency.load(agent), call.signal);
  if (agent.record.state.status === "shutdown")
    agent.update({ state: { status: "completed", message: null } });
  return { status: wireStatus(agent.record.state) };
}

function taskOf({ message, items = [] }: TaskInput): Task {
  if (message?.trim() && items.length > 0) throw new ToolError("Give `message` or `items`, not both.");
  if (items.length === 0) return { text: filled(message ?? "") };
  // A file is only named: the child reads it through its own sandbox.
  const texts = items
    .filter((item) => inlineMedia(item).length === 0)
    .map(({ text, name, path, image_url, audio_url }) => text ?? image_url ?? audio_url ?? path ?? name);
  return {
    text: filled(texts.join("\n") || "See what is attached."),
    attachments: items.flatMap(inlineMedia),
  };
}

function inlineMedia({ image_url, audio_url }: TaskItem): UserInput[] {
  if (image_url?.startsWith("data:")) return [{ type: "image", url: image_url }];
  return audio_url?.startsWith("data:") ? [{ type: "audio", url: audio_url }] : [];
}
