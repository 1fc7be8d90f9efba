// `exec` and `wait`: the only tools that a code-mode model is told of.
import * as v from "valibot";
import type { ToolSpec } from "../../model/model.ts";
import { functionTool, optional, parametersOf, parseArguments } from "../../tools/function-tool.ts";
import { clamp, outputTokenLimit } from "../../tools/shell/limits.ts";
import type { Tool, ToolContext, ToolResult } from "../../tools/tool.ts";
import type { Cell, CellStart } from "./cell.ts";
import { cellOutput } from "./cell-output.ts";
import type { Cells } from "./cells.ts";
import { optionsOf } from "./pragma.ts";

const EXEC_WAIT_MS = 30_000;
const WAIT_MS = 10_000;
const MAX_WAIT_MS = 3_600_000;
const ANY_TEXT = "start: /[\\s\\S]+/";

const ExecInput = v.object({ input: v.pipe(v.string(), v.description("The JavaScript source.")) });
const WaitInput = v.object({
  cell_id: v.string(),
  yield_time_ms: optional(v.number(), `How long to wait. Default ${WAIT_MS}.`),
  max_tokens: optional(v.number(), "Longer output is cut in the middle. Default 10000."),
  terminate: optional(v.boolean(), "Stops the cell, and the calls that it is waiting for."),
});

/** Declared in the form that the model can produce, and accepted in either. */
export function execTool(
  cells: Cells,
  tools: CellStart["tools"],
  description: string,
  isFreeform: boolean,
): Tool {
  const name = "exec";
  const spec: ToolSpec = isFreeform
    ? { kind: "freeform", name, description, grammar: ANY_TEXT }
    : { kind: "function", name, description, parameters: parametersOf(ExecInput) };
  return {
    name,
    spec: () => spec,
    parse(call) {
      const source = call.type === "custom_tool_call" ? call.input : parseArguments(call, ExecInput).input;
      const { yield_time_ms = EXEC_WAIT_MS, max_output_tokens } = optionsOf(source);
      return {
        // A later cell may rely on what an earlier one stores or edits.
        isExclusive: true,
        plan: (context) => ({
          async run(signal: AbortSignal) {
            const cell = await cells.start({
              callId: call.call_id,
              source,
              tools,
              notices: cells.notices,
              context,
              signal,
            });
            return look(cells, cell, { ms: yield_time_ms, maxTokens: max_output_tokens }, context);
          },
        }),
      };
    },
  };
}

export function waitTool(cells: Cells): Tool {
  return functionTool({
    name: "wait",
    description: "Waits for a cell that exec left running. Returns the output that is new.",
    input: WaitInput,
    isExclusive: () => false,

    plan: (input, context) => ({
      async run() {
        const cell = cells.find(input.cell_id);
        if (!cell) return notFound(input.cell_id, context);
        if (input.terminate) cell.terminate("model", "the model terminated it");
        const wait = { ms: input.yield_time_ms ?? WAIT_MS, maxTokens: input.max_tokens };
        return { ...(await look(cells, cell, wait, context)), fingerprint: null };
      },
    }),
  });
}

async function look(
  cells: Cells,
  cell: Cell,
  wait: { readonly ms: number; readonly maxTokens: number | undefined },
  context: ToolContext,
): Promise<ToolResult> {
  const startedAt = performance.now();
  const { fingerprint, ...seen } = await cell.observe(clamp(wait.ms, 0, MAX_WAIT_MS));
  if (seen.end) cells.forget(cell);
  const notices = cells.notices.splice(0);
  const seconds = (performance.now() - startedAt) / 1000;
  const tokenLimit = outputTokenLimit(wait.maxTokens, context);
  const { model, report } = context;
  const output = await cellOutput(
    { ...seen, notices },
    { cellId: cell.id, seconds, tokenLimit, model, report },
  );
  return { output, fingerprint };
}

async function notFound(cellId: string, { model, report }: ToolContext): Promise<ToolResult> {
  const error = `exec cell ${cellId} not found`;
  report.decide({ kind: "call", by: "code", outcome: "failed", subject: "wait", reason: error });
  const seen = { end: { status: "failed", error }, parts: [], notes: [] } as const;
  return { output: await cellOutput(seen, { cellId, seconds: 0, tokenLimit: 0, model, report }) };
}
