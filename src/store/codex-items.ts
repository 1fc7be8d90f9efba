// Turns the items of Codex's `item_completed` events into Tiro's.
import { fileURLToPath } from "node:url";
import * as v from "valibot";
import { shellJoin } from "../base/text.ts";
import type { FileUpdate, Item, UserInput } from "../protocol/items.ts";
import { status as knownStatus } from "./item-schema.ts";

const id = v.string();
const text = v.string();
const maybeText = v.nullish(text, null);
const texts = v.nullish(v.array(text), []);
const status = v.fallback(knownStatus, "failed");
const duration = v.nullish(v.object({ secs: v.number(), nanos: v.number() }));
const Part = v.object({
  type: text,
  text: maybeText,
  path: maybeText,
  image_url: maybeText,
  audio_url: maybeText,
  name: maybeText,
});
const Change = v.object({
  type: v.picklist(["add", "delete", "update"]),
  content: maybeText,
  unified_diff: maybeText,
  move_path: maybeText,
});

const CodexItemSchema = v.variant("type", [
  v.object({ type: v.literal("UserMessage"), id, content: v.array(Part) }),
  v.object({ type: v.literal("AgentMessage"), id, content: v.array(Part), phase: maybeText }),
  v.object({ type: v.literal("Plan"), id, text }),
  v.object({ type: v.literal("Reasoning"), id, summary_text: texts, raw_content: texts }),
  v.object({
    type: v.literal("CommandExecution"),
    id,
    command: v.array(text),
    cwd: text,
    status,
    aggregated_output: maybeText,
    exit_code: v.nullish(v.number(), null),
    duration,
  }),
  v.object({ type: v.literal("FileChange"), id, status, changes: v.record(text, Change) }),
  v.object({
    type: v.literal("McpToolCall"),
    id,
    server: text,
    tool: text,
    arguments: v.nullish(v.unknown(), null),
    status,
    result: v.nullish(
      v.object({ content: v.array(v.unknown()), structuredContent: v.nullish(v.unknown(), null) }),
      null,
    ),
    error: v.nullish(v.object({ message: text }), null),
    duration,
  }),
  v.object({ type: v.literal("WebSearch"), id, query: text, action: v.nullish(v.unknown(), null) }),
  v.object({ type: v.literal("ImageView"), id, path: text }),
  v.object({ type: v.literal("ContextCompaction"), id }),
]);

/** Undefined for a kind of item that Tiro does not have. */
export function fromCodexItem(value: unknown): Item | undefined {
  const parsed = v.safeParse(CodexItemSchema, value);
  if (!parsed.success) return undefined;
  const item = parsed.output;
  const { id } = item;
  switch (item.type) {
    case "UserMessage":
      return { type: "userMessage", id, content: item.content.flatMap(inputOf) };
    case "AgentMessage":
      return {
        type: "agentMessage",
        id,
        text: item.content.map((part) => part.text).join(""),
        phase: item.phase,
      };
    case "Plan":
      return { type: "plan", id, text: item.text };
    case "Reasoning":
      return { type: "reasoning", id, summary: item.summary_text, content: item.raw_content };
    case "CommandExecution":
      return {
        type: "commandExecution",
        id,
        command: shellJoin(item.command),
        cwd: pathOf(item.cwd),
        status: item.status,
        aggregatedOutput: item.aggregated_output,
        exitCode: item.exit_code,
        durationMs: millisecondsOf(item.duration),
      };
    case "FileChange":
      return {
        type: "fileChange",
        id,
        status: item.status,
        changes: Object.entries(item.changes).map(updateOf),
      };
    case "McpToolCall": {
      const { duration: took, ...call } = item;
      return { ...call, type: "mcpToolCall", durationMs: millisecondsOf(took) };
    }
    case "WebSearch":
      return { ...item, type: "webSearch" };
    case "ImageView":
      return { type: "imageView", id, path: pathOf(item.path) };
    case "ContextCompaction":
      return { type: "contextCompaction", id, status: "completed" };
  }
}

function inputOf({ type, text, path, image_url, audio_url, name }: v.InferOutput<typeof Part>): UserInput[] {
  if (text !== null) return [{ type: "text", text }];
  if (image_url !== null) return [{ type: "image", url: image_url }];
  if (audio_url !== null) return [{ type: "audio", url: audio_url }];
  if (path === null) return [];
  if (type === "local_audio") return [{ type: "localAudio", path }];
  return [
    type === "skill" || type === "mention" ? { type, name: name ?? "", path } : { type: "localImage", path },
  ];
}

function updateOf([path, change]: [string, v.InferOutput<typeof Change>]): FileUpdate {
  const { type, move_path } = change;
  return {
    path,
    kind: type === "update" ? { type, move_path } : { type },
    diff: change.unified_diff ?? change.content ?? "",
  };
}

function millisecondsOf(took: v.InferOutput<typeof duration>): number | null {
  return took ? Math.round(took.secs * 1e3 + took.nanos / 1e6) : null;
}

function pathOf(pathOrUrl: string): string {
  try {
    return fileURLToPath(pathOrUrl);
  } catch {
    return pathOrUrl;
  }
}
