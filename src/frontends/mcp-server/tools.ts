// The two tools, with the parameters and results of Codex's MCP server.
import { resolve } from "node:path";
import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import { optional, parametersOf } from "../../tools/function-tool.ts";
import type { TurnOutcome } from "../common/attended-thread.ts";
import { checked } from "../common/check.ts";
import { mergeSettings } from "../common/settings.ts";

const prompt = v.pipe(v.string(), v.description("What the agent is to do."));

// Strict, because a misspelt `sandbox` must not quietly give a wider one.
const StartSchema = v.strictObject({
  prompt,
  model: optional(v.string(), "The model. PROVIDER/MODEL also picks the provider."),
  profile: optional(v.string(), "A config profile."),
  cwd: optional(v.string(), "The folder to work in. A relative path starts from the server's folder."),
  "approval-policy": optional(
    v.picklist(["untrusted", "on-failure", "on-request", "never"]),
    "When to ask the user.",
  ),
  sandbox: optional(
    v.picklist(["read-only", "workspace-write", "danger-full-access"]),
    "What commands may do.",
  ),
  config: optional(v.record(v.string(), v.unknown()), "Keys of config.toml, nested or dotted."),
  "base-instructions": optional(v.string(), "Replaces the agent's own instructions."),
  "developer-instructions": optional(v.string(), "Standing instructions on top of those."),
  "compact-prompt": optional(v.string(), "The prompt that summarises a long thread."),
});

const ReplySchema = v.object({
  prompt,
  threadId: optional(v.string(), "The threadId of an earlier result."),
  conversationId: optional(v.string(), "An older name for threadId."),
});

const outputSchema = {
  type: "object",
  properties: { threadId: { type: "string" }, content: { type: "string" } },
  required: ["threadId", "content"],
};

export function toolList(): Tool[] {
  const input = (schema: v.GenericSchema): Tool["inputSchema"] => ({
    ...parametersOf(schema),
    type: "object",
  });
  return [
    {
      name: "codex",
      title: "Tiro",
      description:
        "Gives a task to Tiro, a coding agent, in a new thread. Returns its answer and the threadId.",
      inputSchema: input(StartSchema),
      outputSchema,
    },
    {
      name: "codex-reply",
      title: "Reply to Tiro",
      description: "Goes on with one of Tiro's threads, which remembers what was said and done.",
      inputSchema: input(ReplySchema),
      outputSchema,
    },
  ];
}

export function readStart(args: unknown, defaults: ConfigRequest): { prompt: string; config: ConfigRequest } {
  const given = checked("The arguments", StartSchema, args);
  const flags = mergeSettings(defaults.flags, given.config, {
    model: given.model,
    approval_policy: given["approval-policy"],
    sandbox_mode: given.sandbox,
    instructions: given["base-instructions"],
    developer_instructions: given["developer-instructions"],
    compact_prompt: given["compact-prompt"],
  });
  const config = {
    ...defaults,
    cwd: resolve(defaults.cwd, given.cwd ?? "."),
    profile: given.profile ?? defaults.profile,
    permissionProfile: given.sandbox ? undefined : defaults.permissionProfile,
    flags,
  };
  return { prompt: filled(given.prompt), config };
}

export function readReply(args: unknown): { prompt: string; threadId: string } {
  const given = checked("The arguments", ReplySchema, args);
  const threadId = given.threadId ?? given.conversationId;
  if (threadId === undefined) throw new TiroError('"threadId" is missing. Take it from the result of codex.');
  return { prompt: filled(given.prompt), threadId };
}

export function resultOf(threadId: string, { end, text }: TurnOutcome): CallToolResult {
  if (end.status === "failed") return failure(end.error.message, threadId);
  if (end.status === "interrupted") return failure("The turn was stopped before it was done.", threadId);
  return { content: [{ type: "text", text }], structuredContent: { threadId, content: text } };
}

export function failure(text: string, threadId?: string): CallToolResult {
  const structured = threadId !== undefined && { structuredContent: { threadId, content: text } };
  return { isError: true, content: [{ type: "text", text }], ...structured };
}

function filled(text: string): string {
  if (text.trim() === "") throw new TiroError('"prompt" is empty. Pass the task as text.');
  return text;
}
