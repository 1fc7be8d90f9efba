import * as v from "valibot";
import { functionTool } from "../../tools/function-tool.ts";
import { type Tool, ToolError, type ToolResult } from "../../tools/tool.ts";

const described = (description: string) => v.pipe(v.string(), v.description(description));

const Question = v.object({
  id: described("Names its answer in the result."),
  header: described("A word or two."),
  question: v.string(),
  options: v.pipe(
    v.array(v.object({ label: v.string(), description: described("What follows from it.") })),
    v.description("Two or three, your own pick first. The user can always type another answer."),
  ),
});

export function questionTool(): Tool {
  const tool = functionTool({
    name: "request_user_input",
    description: "Asks the user up to three questions, and waits for the answers.",
    input: v.object({ questions: v.pipe(v.array(Question), v.minLength(1)) }),
    isExclusive: () => true,

    plan: ({ questions }, context, itemId) => ({
      async run(signal: AbortSignal): Promise<ToolResult> {
        if (new Set(questions.map(({ id }) => id)).size < questions.length)
          throw new ToolError("request_user_input failed: each question needs an id of its own");
        const reply = await context.inquire({ type: "questions", itemId, questions }, signal);
        if (reply.type === "refused")
          return { output: `No answer came (${reply.message}). Choose, and say so.`, isError: true };
        const answers = Object.entries(reply.answers).map(([id, given]) => [id, { answers: given }]);
        const value = { answers: Object.fromEntries(answers) };
        return { output: JSON.stringify(value), value };
      },
    }),
  });
  return { ...tool, namespace: "message_user" };
}
