// Looks at a thread's prompt, and changes nothing.
import { instructionFiles } from "../../context/agents-md.ts";
import { isOpaqueSummary, isRequest, isSummary } from "../../context/compaction/kinds.ts";
import { sectionUpdates } from "../../context/sections.ts";
import { tokensOfEntry } from "../../context/tokens.ts";
import { userMessage } from "../../context/user-message.ts";
import { type HistoryEntry, isCall, isCallOutput, textMessage } from "../../protocol/history.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { ContextReport, CoreThreadRequests } from "../../protocol/thread-requests.ts";
import type { ThreadParts } from "../thread-parts.ts";
import { WorldState } from "../world-state.ts";

export async function readPrompt(
  parts: ThreadParts,
  { text = "", images = [] }: CoreThreadRequests["readPrompt"]["params"],
): Promise<unknown[]> {
  const input = [
    ...images.map((path): UserInput => ({ type: "localImage", path })),
    { type: "text", text } as const,
  ];
  const { files } = parts.settings.current.rig.environment;
  const message = text.trim() !== "" || images.length > 0 ? [await userMessage(input, files)] : [];
  const entries = [...parts.history.entries, ...(await untold(parts)), ...message];
  const items = entries.map((entry) => (entry.type === "opaque" ? entry.item : entry));
  return [textMessage("developer", parts.instructions), ...items];
}

export async function readContext(parts: ThreadParts, isMidTurn: boolean): Promise<ContextReport> {
  const { window, history, toolbox, settings, recorder } = parts;
  if (!isMidTurn) window.declare((await toolbox.forStep(settings.current, undefined)).specs);
  const pending = isMidTurn ? [] : await untold(parts);
  const estimates = new Map([
    ["Base instructions", window.instructionTokens],
    ["Tool definitions", window.toolTokens],
  ]);
  for (const entry of [...history.entries, ...pending])
    estimates.set(labelOf(entry), (estimates.get(labelOf(entry)) ?? 0) + tokensOfEntry(entry));

  const used = pending.reduce((sum, entry) => sum + tokensOfEntry(entry), window.used);
  return {
    used,
    window: window.size,
    compactsAt: window.limit,
    parts: scaled(estimates, used),
    total: recorder.usage,
  };
}

export function listInstructionFiles({ settings }: ThreadParts): Promise<string[]> {
  const { config, rig } = settings.upcoming;
  return instructionFiles(config, rig.environment.files, rig.sites);
}

async function untold(parts: ThreadParts): Promise<HistoryEntry[]> {
  const report = {
    emit: () => {},
    decide: () => {},
    warn: (message: string) => parts.recorder.warn(message),
  };
  return sectionUpdates(await new WorldState(parts, report).sections(), parts.history.entries);
}

/** Rounds the running total, so that the parts add up exactly. */
function scaled(estimates: ReadonlyMap<string, number>, total: number): ContextReport["parts"] {
  const scale = total / [...estimates.values()].reduce((sum, tokens) => sum + tokens, 0);
  let sum = 0;
  return [...estimates].map(([label, estimate]) => {
    const before = Math.round(sum * scale);
    sum += estimate;
    return { label, tokens: Math.round(sum * scale) - before };
  });
}

function labelOf(entry: HistoryEntry): string {
  if (isOpaqueSummary(entry) || isSummary(entry)) return "Summary";
  return isRequest(entry) ? "Your messages" : labelOfRest(entry);
}

function labelOfRest(entry: HistoryEntry): string {
  if (isCall(entry)) return "Tool calls";
  if (isCallOutput(entry)) return "Tool results";
  if (entry.type === "reasoning") return "Reasoning";
  return entry.type === "message" && entry.role !== "assistant" ? "AGENTS.md and context" : "Answers";
}
