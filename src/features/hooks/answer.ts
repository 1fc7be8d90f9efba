// What a hook's exit code and output mean.
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import type { HookEvent } from "../../protocol/hook-runs.ts";
import { MAX_OUTPUT_CHARACTERS, type Ran } from "./run-hook.ts";

const BLOCKING_EXIT_CODE = 2;
const TAKES_PLAIN_TEXT: readonly HookEvent[] = ["SessionStart", "SubagentStart", "UserPromptSubmit"];
const CAN_BLOCK: readonly HookEvent[] = [
  "UserPromptSubmit",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "Stop",
  "SubagentStop",
];
const NO_REASON = "the hook gave no reason";

export interface Answer {
  readonly verdict?: "allow" | "ask" | "block";
  readonly reason: string;
  readonly context?: string;
  readonly updatedInput?: Readonly<Record<string, unknown>>;
  /** Set when the hook wants the turn to end. */
  readonly stopReason?: string;
  /** For the user. */
  readonly message?: string;
}

const text = v.nullish(v.string());
const Output = v.object({
  continue: v.nullish(v.boolean()),
  stopReason: text,
  systemMessage: text,
  decision: v.nullish(v.picklist(["block", "approve"])),
  reason: text,
  hookSpecificOutput: v.nullish(
    v.object({
      additionalContext: text,
      permissionDecision: v.nullish(v.picklist(["allow", "deny", "ask"])),
      permissionDecisionReason: text,
      updatedInput: v.nullish(v.record(v.string(), v.unknown())),
      decision: v.nullish(v.object({ behavior: v.picklist(["allow", "deny"]), message: text })),
    }),
    {},
  ),
});

export function answerOf(event: HookEvent, ran: Ran): Answer | { readonly failure: string } {
  if ("failure" in ran) return ran;
  const { code, stdout, stderr } = ran;
  if (code === BLOCKING_EXIT_CODE && CAN_BLOCK.includes(event))
    return { verdict: "block", reason: stderr || NO_REASON };
  if (code !== 0) return { failure: `it exited with code ${code}${stderr && `: ${stderr.slice(-500)}`}` };
  if (!stdout.startsWith("{"))
    return { reason: "", context: TAKES_PLAIN_TEXT.includes(event) ? stdout : undefined };

  try {
    return fromJson(event, v.parse(Output, JSON.parse(stdout)));
  } catch (error) {
    if (stdout.length >= MAX_OUTPUT_CHARACTERS)
      return { failure: `its output is over ${MAX_OUTPUT_CHARACTERS} characters. Make it print less` };
    const field = v.isValiError(error) ? `${v.getDotPath(error.issues[0])}: ` : "";
    return { failure: `its output is not valid (${field}${describeError(error)})` };
  }
}

function fromJson(event: HookEvent, output: v.InferOutput<typeof Output>): Answer {
  const specific = output.hookSpecificOutput;
  const said = specific.permissionDecision ?? specific.decision?.behavior;
  const isBlocked = said === "deny" || output.decision === "block";
  const verdict = isBlocked ? "block" : (said ?? undefined);
  return {
    verdict: CAN_BLOCK.includes(event) ? verdict : undefined,
    reason: specific.permissionDecisionReason || specific.decision?.message || output.reason || NO_REASON,
    context: specific.additionalContext ?? undefined,
    updatedInput: specific.updatedInput ?? undefined,
    stopReason: output.continue === false ? output.stopReason || NO_REASON : undefined,
    message: output.systemMessage ?? undefined,
  };
}
