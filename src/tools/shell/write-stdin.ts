import * as v from "valibot";
import { functionTool, optional } from "../function-tool.ts";
import { type Plan, type Tool, ToolError, type ToolResult } from "../tool.ts";
import { CHUNK_TYPE } from "./chunk.ts";
import { clamp, MAX_WAIT_MS, MIN_WAIT_MS, maxOutputTokens, outputTokenLimit } from "./limits.ts";
import type { ShellSetup } from "./plan-command.ts";
import type { Session } from "./session.ts";

const MIN_POLL_MS = 5000;
const CTRL_C = "\x03";

const Input = v.object({
  session_id: v.number(),
  chars: optional(
    v.string(),
    "What to type: end a line with \\n; \\u0003 is Ctrl-C. Leave it empty to poll.",
  ),
  yield_time_ms: optional(
    v.number(),
    `How long to wait. Default ${MIN_WAIT_MS}, or ${MIN_POLL_MS} for a poll.`,
  ),
  max_output_tokens: maxOutputTokens,
});

export function writeStdinTool({ sessions, config }: ShellSetup): Tool {
  return functionTool({
    name: "write_stdin",
    description:
      "Types into a command that exec_command left running, or polls it. Returns the output that is new.",
    input: Input,
    valueType: CHUNK_TYPE,
    isExclusive: () => true,

    async plan(input, context): Promise<Plan> {
      const { report } = context;
      const session = sessions.use(input.session_id);
      if (!session) throw unknownSession(input.session_id, sessions);
      const chars = session.exitCode === undefined ? (input.chars ?? "") : "";

      const run = async (signal: AbortSignal): Promise<ToolResult> => {
        if (chars) type(session, chars);
        if (session.exitCode === undefined)
          report.emit({ type: "commandInput", itemId: session.item.id, sessionId: session.id, text: chars });
        const requestedMs = input.yield_time_ms ?? 0;
        const ms = chars
          ? clamp(requestedMs, MIN_WAIT_MS, MAX_WAIT_MS)
          : clamp(requestedMs, MIN_POLL_MS, config.shell.maxPollMs);
        const tokenLimit = outputTokenLimit(input.max_output_tokens, context);
        const { isRunning, ...result } = await sessions.waitFor(session, { ms, tokenLimit, signal, report });
        if (!isRunning) sessions.forget(session);
        return { ...result, fingerprint: null };
      };

      if (chars === "" || !session.process.write) return { run };
      const { afterTyping } = await import("../../permissions/shell/typed-input.ts");
      const { left, ...typed } = afterTyping(session.typing, chars);
      const runTyping = (signal: AbortSignal): Promise<ToolResult> => {
        session.typing = left;
        return run(signal);
      };
      if (chars === CTRL_C) return { run: runTyping };
      return {
        effect: { type: "stdin", command: session.command, chars, ...typed, startedWith: session.permit },
        environmentId: session.environmentId,
        itemId: session.item.id,
        refusal: (reason) => `write_stdin failed: rejected: ${reason}`,
        run: (_permit, signal) => runTyping(signal),
      };
    },
  });
}

function unknownSession(id: number, sessions: ShellSetup["sessions"]): ToolError {
  const ids = sessions.running().map((session) => session.id);
  const hint =
    ids.length > 0
      ? `The running sessions are: ${ids.join(", ")}.`
      : "No command is running. To run one, call exec_command with cmd.";
  return new ToolError(`write_stdin failed: Unknown process id ${id}\n${hint}`);
}

function type({ process }: Session, chars: string): void {
  if (process.write) process.write(chars);
  else if (chars === CTRL_C) process.signal("SIGINT");
  else
    throw new ToolError(
      "write_stdin failed: stdin is closed for this session; start the command with tty: true to type into it",
    );
}
