// The hooks before and after a call.
import { LOCAL } from "../../config/environments.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import { obtainApproval } from "../../permissions/obtain-approval.ts";
import { textOf } from "../../protocol/history.ts";
import type { PendingCall, ToolResult } from "../../tools/tool.ts";
import type { HookRunner, Said } from "./runner.ts";
import { type ToolView, viewOf } from "./tool-view.ts";

export interface CallHooks {
  /** That of the thread which makes the call. The runner may belong to the thread that opened it. */
  readonly context: FeatureContext;
  readonly runner: HookRunner;
  /** Passes on to the model whatever context these answers hold. */
  tell(answers: readonly Said[], turn: FeatureTurn): void;
}

export async function aroundCall(
  hooks: CallHooks,
  pending: PendingCall,
  turn: FeatureTurn,
): Promise<ToolResult> {
  const { context, runner, tell } = hooks;
  const { call } = pending;
  // The calls that a cell makes have hooks, and the cell has none.
  const isCell = !call.namespace && (call.name === "exec" || call.name === "wait");
  if (isCell && context.model.codeMode) return pending.run(call);

  const view = viewOf(call, pending.input);
  const { names } = view;
  const fields = {
    model: context.model.slug,
    tool_name: names[0],
    tool_input: view.input,
    tool_use_id: call.call_id,
    tool_target_is_remote: isRemotePatch(names[0], context),
  };
  const before = await runner.fire({ event: "PreToolUse", names, fields, turn });
  turn.signal.throwIfAborted();
  tell(before, turn);
  const blocker = before.find(({ verdict }) => verdict === "block");
  if (blocker) {
    runner.decide(blocker, "blocked", blocker.reason, turn);
    const what = names[0] === "Bash" || names[0] === "apply_patch" ? "Command" : "Tool call";
    return { output: `${what} blocked by PreToolUse hook: ${blocker.reason}`, isError: true };
  }

  const rewriter = before.findLast(({ updatedInput }) => updatedInput);
  const input = rewriter?.updatedInput ?? view.input;
  if (rewriter) runner.decide(rewriter, "rewritten", JSON.stringify(input), turn);
  const asker = before.find(({ verdict }) => verdict === "ask");
  const refusal = asker && (await ask(asker, { names, input }, call.call_id, context, turn));
  if (refusal) return { output: `Rejected: ${refusal}`, isError: true };

  const result = await pending.run(rewriter ? view.rewritten(input) : call);
  if (turn.signal.aborted) return result;
  const told = { ...fields, tool_input: input, tool_response: responseOf(result, names[0]) };
  const after = await runner.fire({ event: "PostToolUse", names, fields: told, turn });
  tell(after, turn);
  const objector = after.find(({ verdict }) => verdict === "block");
  if (!objector) return result;
  runner.decide(objector, "blocked", objector.reason, turn);
  return { output: objector.reason, isError: true };
}

/** Only the user answers what a hook asks. Returns why the call may not run, if it may not. */
async function ask(
  { reason, hook }: Said,
  { names: [tool = ""], input }: Pick<ToolView, "names" | "input">,
  itemId: string,
  { config }: FeatureContext,
  turn: FeatureTurn,
): Promise<string | undefined> {
  const asking = {
    outcome: "ask",
    reason: `a hook asks: ${reason}`,
    source: hook.source.file,
    choices: [{ type: "accept", scope: "once" }],
    needsOwnReview: true,
  } as const;
  const matter = {
    itemId,
    action: { type: "tool", server: null, tool, arguments: input },
    subject: tool,
    asking,
  } as const;
  const askUser = config.approvalPolicy === "never" ? undefined : turn.askUser;
  const ruled = await obtainApproval(
    matter,
    { reviewer: undefined, isDelegated: false, machine: undefined },
    { ...turn, askUser, askHooks: undefined },
    turn.signal,
  );
  return ruled.isApproved ? undefined : ruled.reason;
}

/** Undefined for another tool, and for a thread that works both here and elsewhere. */
function isRemotePatch(tool: string | undefined, { sites }: FeatureContext): boolean | undefined {
  if (tool !== "apply_patch") return undefined;
  const remote = sites.filter(({ environment }) => environment.id !== LOCAL);
  return remote.length === 0 || remote.length === sites.length ? remote.length > 0 : undefined;
}

function responseOf({ output, value }: ToolResult, name: string | undefined): unknown {
  const isObject = typeof value === "object" && value !== null;
  if (isObject && name === "Bash" && "output" in value) return value.output;
  return isObject && name?.startsWith("mcp__") ? value : textOf(output);
}
