// The items that Tiro stores. Fields that a later release adds are let through.
import * as v from "valibot";
import { AGENT_TOOLS } from "../protocol/extensions/agents.ts";
import type { Item } from "../protocol/items.ts";

const id = v.string();
const text = v.string();
const maybeText = v.nullable(text);
const maybeNumber = v.nullable(v.number());
export const status = v.picklist(["inProgress", "completed", "failed", "declined"]);

const Input = v.variant("type", [
  v.object({ type: v.literal("text"), text }),
  v.object({ type: v.picklist(["localImage", "localAudio"]), path: text }),
  v.object({ type: v.picklist(["image", "audio"]), url: text }),
  v.object({ type: v.picklist(["skill", "mention"]), name: text, path: text }),
]);

const Change = v.object({
  path: text,
  diff: text,
  kind: v.variant("type", [
    v.object({ type: v.picklist(["add", "delete"]) }),
    v.object({ type: v.literal("update"), move_path: maybeText }),
  ]),
});

const ToolContent = v.variant("type", [
  v.object({ type: v.literal("inputText"), text }),
  v.object({ type: v.literal("inputImage"), imageUrl: text }),
  v.object({ type: v.literal("inputAudio"), audioUrl: text }),
]);

const CALL = { id, tool: text, arguments: v.optional(v.unknown()), status, durationMs: maybeNumber };

export const PatchSchema = v.object({ type: v.literal("fileChange"), id, status, changes: v.array(Change) });

const ItemSchema = v.variant("type", [
  v.object({ type: v.literal("userMessage"), id, content: v.array(Input) }),
  v.object({ type: v.literal("agentMessage"), id, text, phase: maybeText }),
  v.object({ type: v.literal("plan"), id, text }),
  v.object({ type: v.picklist(["enteredReviewMode", "exitedReviewMode"]), id, review: text }),
  v.object({ type: v.literal("reasoning"), id, summary: v.array(text), content: v.array(text) }),
  v.object({
    type: v.literal("commandExecution"),
    id,
    command: text,
    cwd: text,
    status,
    aggregatedOutput: maybeText,
    exitCode: maybeNumber,
    durationMs: maybeNumber,
  }),
  PatchSchema,
  v.object({
    type: v.literal("dynamicToolCall"),
    ...CALL,
    namespace: maybeText,
    contentItems: v.nullable(v.array(ToolContent)),
    success: v.nullable(v.boolean()),
  }),
  v.object({
    type: v.literal("functionCallOutput"),
    id,
    name: text,
    namespace: maybeText,
    output: v.union([text, v.array(ToolContent)]),
  }),
  v.object({
    type: v.literal("mcpToolCall"),
    ...CALL,
    server: text,
    result: v.nullable(v.object({ content: v.array(v.unknown()) })),
    error: v.nullable(v.object({ message: text })),
  }),
  v.object({ type: v.picklist(["fileRead", "imageView"]), id, path: text }),
  v.object({ type: v.literal("webSearch"), id, query: text }),
  v.object({ type: v.literal("imageGeneration"), id, status, prompt: text, savedPath: maybeText }),
  v.object({ type: v.literal("contextCompaction"), id }),
  v.object({
    type: v.literal("collabAgentToolCall"),
    id,
    tool: v.picklist(AGENT_TOOLS),
    status,
    senderThreadId: text,
    receiverThreadIds: v.array(text),
    receiverPaths: v.array(text),
    prompt: maybeText,
    agentsStates: v.record(text, v.object({ status: text, message: maybeText })),
  }),
]);

export function isItem(value: unknown): value is Item {
  return v.is(ItemSchema, value);
}
