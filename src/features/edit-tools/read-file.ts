import { BYTES_PER_TOKEN } from "../../base/text.ts";
import { headOf } from "../../context/truncate.ts";
import { type ToolContext, ToolError, type ToolResult } from "../../tools/tool.ts";
import { numbered } from "./line-numbers.ts";
import { openFile, textOfFile } from "./open-file.ts";

interface ReadInput {
  readonly path: string;
  readonly offset?: number;
  readonly limit?: number;
}

export async function readFile(input: ReadInput, context: ToolContext, callId: string): Promise<ToolResult> {
  const file = await openFile(input.path, context);
  const lines = textOfFile(file, "Look for it with `rg --files`.").lines();
  const item = { type: "fileRead", id: callId, path: file.path } as const;
  context.report.emit({ type: "itemStarted", item });
  context.report.emit({ type: "itemCompleted", item });
  if (lines.length === 0) return { output: "[The file is empty.]" };
  // Models send 0 for a parameter that they mean to leave out.
  const first = input.offset || 1;
  if (first > lines.length) {
    throw new ToolError(
      `offset ${first} is past the end of ${file.path}, whose last line is ${lines.length}.`,
    );
  }

  const wanted = lines.slice(first - 1, input.limit ? first - 1 + input.limit : undefined);
  const { rows, isClipped } = fitRows(wanted, first, context.model.toolOutputTokenLimit * BYTES_PER_TOKEN);
  const last = first + rows.length - 1;
  if (isClipped) rows.push(`[Line ${last} is too long to show whole. Read the rest of it with a command.]`);
  if (last < lines.length) {
    rows.push(
      `[Lines ${first}-${last} of ${lines.length}. To read on, call read_file with offset ${last + 1}.]`,
    );
  }
  if (isClipped || last < first + wanted.length - 1) {
    const reason = `the lines are over ${context.model.toolOutputTokenLimit} tokens, so it stops at line ${last}`;
    context.report.decide({ kind: "output", by: "code", outcome: "cut", subject: file.path, reason });
  }
  return { output: rows.join("\n") };
}

/** As many whole lines as fit, or else the start of the first. */
function fitRows(
  lines: readonly string[],
  first: number,
  byteLimit: number,
): { rows: string[]; isClipped: boolean } {
  const rows: string[] = [];
  let room = byteLimit;
  for (const [index, line] of lines.entries()) {
    const row = numbered(line, first + index);
    room -= Buffer.byteLength(row) + 1;
    if (room >= 0) rows.push(row);
    else if (index === 0) return { rows: [`${headOf(Buffer.from(row), byteLimit)}…`], isClipped: true };
    else break;
  }
  return { rows, isClipped: false };
}
