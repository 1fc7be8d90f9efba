// A goal's check is a call of the shell tool, so the gate, the sandbox and hooks treat it as any command.
import * as v from "valibot";
import { uuidV7 } from "../../base/ids.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import { textOf } from "../../protocol/history.ts";
import type { ToolContext, ToolResult } from "../../tools/tool.ts";

export const CHECK_CALL_PREFIX = "goal-check-";
const MAX_MINUTES = 30;
const WAIT_MS = 30_000;
const MAX_OUTPUT_TOKENS = 2000;

const Running = v.object({ session_id: v.number(), output: v.string() });
const Ended = v.object({ exit_code: v.number(), output: v.string() });

export interface CheckFailure {
  /** A clause. */
  readonly reason: string;
  readonly output: string;
}

export async function runCheck(
  cmd: string,
  context: ToolContext,
  signal: AbortSignal,
): Promise<CheckFailure | undefined> {
  const timeout = AbortSignal.timeout(MAX_MINUTES * 60_000);
  const calls = context.nest(AbortSignal.any([signal, timeout]));
  const call = (name: string, input: object): Promise<ToolResult> =>
    calls.dispatch({
      type: "function_call",
      call_id: CHECK_CALL_PREFIX + uuidV7(),
      name,
      arguments: JSON.stringify({ ...input, yield_time_ms: WAIT_MS }),
    });

  let printed = "";
  let result = await call("exec_command", { cmd });
  while (v.is(Running, result.value)) {
    printed += result.value.output;
    result = await call("write_stdin", { session_id: result.value.session_id });
  }
  signal.throwIfAborted();

  const ended = v.is(Ended, result.value) ? result.value : undefined;
  if (ended?.exit_code === 0) return undefined;
  const output = truncateMiddle(printed + (ended?.output ?? textOf(result.output)), MAX_OUTPUT_TOKENS);
  if (timeout.aborted) return { reason: `the check did not end in ${MAX_MINUTES} minutes`, output };
  return { reason: ended ? `the check exited with ${ended.exit_code}` : "the check could not run", output };
}
