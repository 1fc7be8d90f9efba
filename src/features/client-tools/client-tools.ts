import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import type { ContentPart } from "../../protocol/history.ts";
import type { DynamicToolCallItem, ToolContent } from "../../protocol/items.ts";
import type { ClientTool } from "../../protocol/requests.ts";
import { audioOutput } from "../../tools/audio-output.ts";
import { parseArguments } from "../../tools/function-tool.ts";
import { imageOutput } from "../../tools/image-output.ts";
import type { Tool, ToolContext, ToolResult } from "../../tools/tool.ts";

const LEGAL_NAME = /^[\w-]{1,64}$/;

/** Throws if a name is one that providers refuse. */
export function clientTools(definitions: readonly ClientTool[]): Tool[] {
  return definitions.map((definition): Tool => {
    const { namespace, description, inputSchema } = definition;
    const name = namespace ? `${namespace}__${definition.name}` : definition.name;
    if (!LEGAL_NAME.test(name))
      throw new TiroError(
        `A tool's name has 1 to 64 letters, digits, _ or -. ${JSON.stringify(name)} does not.`,
      );

    const spec = { kind: "function", name, description, parameters: inputSchema } as const;
    return {
      name,
      spec: () => spec,
      parse(call) {
        const item: DynamicToolCallItem = {
          type: "dynamicToolCall",
          id: call.call_id,
          tool: definition.name,
          namespace: namespace ?? null,
          arguments: parseArguments(call, v.unknown(), { keepsNull: true }),
          status: "inProgress",
          contentItems: null,
          success: null,
          durationMs: null,
        };
        return {
          isExclusive: false,
          plan: (context) => ({ run: (signal: AbortSignal) => run(item, context, signal) }),
        };
      },
    };
  });
}

/** Providers refuse two tools of one name, and a call could reach only the first. */
export function checkNamesDiffer(own: readonly Tool[], all: readonly Tool[]): void {
  const clash = own.find((tool) => all.some((other) => other !== tool && other.name === tool.name));
  if (clash) throw new TiroError(`There is already a tool named ${clash.name}. Give yours another name.`);
}

async function run(
  item: DynamicToolCallItem,
  context: ToolContext,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { id: callId, tool, namespace } = item;
  const startedAt = Date.now();
  context.report.emit({ type: "itemStarted", item });
  const answer = await context
    .inquire({ type: "toolCall", callId, tool, namespace, arguments: item.arguments }, signal)
    .catch((error: unknown) => ({ type: "refused", message: describeError(error) }) as const);

  const success = answer.type === "toolCall" && answer.success;
  const contentItems: readonly ToolContent[] =
    answer.type === "toolCall"
      ? answer.content
      : [{ type: "inputText", text: `${tool} failed: ${answer.message}` }];
  const status = success ? "completed" : "failed";
  const durationMs = Date.now() - startedAt;
  context.report.emit({
    type: "itemCompleted",
    item: { ...item, status, success, contentItems, durationMs },
  });
  signal.throwIfAborted();
  return { output: await outputOf(contentItems, tool, context), ...(!success && { isError: true }) };
}

async function outputOf(
  content: readonly ToolContent[],
  tool: string,
  context: ToolContext,
): Promise<ToolResult["output"]> {
  const parts: ContentPart[] = [];
  for (const part of content) {
    if (part.type === "inputText") parts.push({ type: "input_text", text: part.text });
    else if (part.type === "inputAudio") parts.push(audioOutput(part.audioUrl, tool, context));
    else parts.push(await imageOutput(part.imageUrl, tool, context.report));
  }
  const texts = parts.flatMap((part) => (part.type === "input_text" ? [part.text] : []));
  return texts.length === parts.length ? texts.join("\n") : parts;
}
