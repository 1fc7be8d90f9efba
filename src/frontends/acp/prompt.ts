// What a prompt asks for: a turn, or a slash command.
import type {
  AvailableCommand,
  ContentBlock,
  PromptResponse,
  StopReason,
} from "@agentclientprotocol/sdk/unstable";
import { TiroError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { TurnEnd, TurnError } from "../../protocol/events.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { AttendedThread, TurnOutcome } from "../common/attended-thread.ts";
import { REVIEW_USAGE, typedTarget } from "../review/typed-target.ts";
import { inputOf } from "./content.ts";
import { fenced } from "./tool-calls.ts";
import type { Transcript } from "./transcript.ts";

const COMPACT: AvailableCommand = {
  name: "compact",
  description: "Summarise the conversation to free context",
};
const REVIEW: AvailableCommand = {
  name: "review",
  description: "Review changes; by default, the uncommitted ones",
  input: { hint: REVIEW_USAGE },
};
const SLASH_COMMAND = /^\/(\S+)\s*(.*)$/s;

const STOP_REASONS: Partial<Record<NonNullable<TurnError["kind"]>, StopReason>> = {
  budget: "max_turn_requests",
  truncated: "max_tokens",
  filtered: "refusal",
};

export async function availableCommands(thread: ThreadHandle): Promise<AvailableCommand[]> {
  const commands = await thread.request("listCommands", {});
  const offered = commands.map(({ name, summary, usage }) => ({
    name,
    description: summary,
    input: usage ? { hint: usage } : undefined,
  }));
  return [COMPACT, REVIEW, ...offered];
}

export async function runPrompt(
  prompt: readonly ContentBlock[],
  thread: AttendedThread,
  transcript: Transcript,
  signal: AbortSignal,
): Promise<PromptResponse> {
  const runTurn = async (input: readonly UserInput[]): Promise<PromptResponse> =>
    responseTo(await thread.run({ type: "input", input }, signal), transcript);
  const input = inputOf(prompt);
  const command = await commandIn(input, thread.handle);
  if (!command) return runTurn(input);
  if (command.name === COMPACT.name)
    return responseTo(await thread.run({ type: "compact" }, signal), transcript);
  if (command.name === REVIEW.name)
    return responseTo(
      await thread.run({ type: "review", target: typedTarget(command.argument) }, signal),
      transcript,
    );

  const { type, text } = await thread.handle.request("runCommand", command);
  if (type === "input") return runTurn([{ type: "text", text }, ...input.slice(1)]);
  transcript.say(type === "markdown" ? printable(text) : fenced(printable(text), type));
  return { stopReason: signal.aborted ? "cancelled" : "end_turn" };
}

/** Text that only looks like a command, as a path does, is for the model. */
async function commandIn(
  [first]: readonly UserInput[],
  thread: ThreadHandle,
): Promise<{ name: string; argument: string } | undefined> {
  const [, name, argument = ""] = (first?.type === "text" && SLASH_COMMAND.exec(first.text.trim())) || [];
  if (name === undefined) return undefined;
  const isKnown = (await availableCommands(thread)).some((command) => command.name === name);
  return isKnown ? { name, argument } : undefined;
}

function responseTo({ end, usage }: TurnOutcome, transcript: Transcript): PromptResponse {
  const stopReason = stopReasonOf(end);
  if (end.status === "failed") transcript.warn(end.error.message);
  return {
    stopReason,
    usage: {
      totalTokens: usage.inputTokens + usage.outputTokens,
      inputTokens: usage.inputTokens,
      outputTokens: usage.outputTokens,
      thoughtTokens: usage.reasoningOutputTokens,
      cachedReadTokens: usage.cachedInputTokens,
      cachedWriteTokens: usage.cacheWriteInputTokens,
    },
  };
}

/** Throws for a failure that ACP has no stop reason for. */
function stopReasonOf(end: TurnEnd): StopReason {
  if (end.status !== "failed") return end.status === "completed" ? "end_turn" : "cancelled";
  const reason = end.error.kind && STOP_REASONS[end.error.kind];
  if (!reason) throw new TiroError(end.error.message);
  return reason;
}
