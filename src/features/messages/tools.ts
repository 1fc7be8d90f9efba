import * as v from "valibot";
import type { AgentMessageItem } from "../../protocol/items.ts";
import { functionTool } from "../../tools/function-tool.ts";
import { type Tool, ToolError, type ToolResult } from "../../tools/tool.ts";

const Question = v.object({ title: v.string(), options: v.optional(v.array(v.string())) });

export const writeTool = messageTool({
  name: "send_message_to_user_async",
  description: "Tells the user something that cannot wait for your final answer. You work on.",
  input: v.object({ message: v.string() }),
  textOf: ({ message }) => message,
});

export const askTool = messageTool({
  name: "request_user_input_async",
  description: "Asks the user while you work on. An answer, if any, comes as a later message.",
  input: v.object({ questions: v.array(Question) }),
  textOf: ({ questions }) =>
    questions.map(({ title, options = [] }) => [title, ...options].join("\n- ")).join("\n\n"),
});

interface MessageTool<Schema extends v.GenericSchema> {
  readonly name: string;
  readonly description: string;
  readonly input: Schema;
  textOf(input: v.InferOutput<Schema>): string;
}

/** Its call is shown as one of the model's messages, so every front end can show it. */
function messageTool<Schema extends v.GenericSchema>({ textOf, ...definition }: MessageTool<Schema>): Tool {
  const tool = functionTool({
    ...definition,
    isExclusive: () => false,
    plan: (input, { report }, id) => ({
      async run(): Promise<ToolResult> {
        const item: AgentMessageItem = {
          type: "agentMessage",
          id,
          text: textOf(input).trim(),
          phase: "final_answer",
        };
        if (item.text === "") throw new ToolError(`${definition.name} failed: it has no text to show`);
        report.emit({ type: "itemStarted", item: { ...item, text: "" } });
        report.emit({ type: "itemDelta", itemId: id, delta: item.text });
        report.emit({ type: "itemCompleted", item });
        return { output: '{"accepted":true}' };
      },
    }),
  });
  return { ...tool, staysDirect: true };
}
