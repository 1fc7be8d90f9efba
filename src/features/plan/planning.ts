import * as v from "valibot";
import { abortable } from "../../base/async.ts";
import { flag, readSettings, table } from "../../config/schema.ts";
import type { FeatureContext, FeatureTurn, Span } from "../../engine/feature.ts";
import type { Effect } from "../../permissions/effect.ts";
import { type PendingCall, type Tool, ToolError, type ToolResult } from "../../tools/tool.ts";
import planMode from "./plan-mode.md";
import { questionTool } from "./question-tool.ts";

const SettingsSchema = table(() => ({
  include_collaboration_mode_instructions: flag,
  tools: table(() => ({ experimental_request_user_input: table(() => ({ enabled: flag })) })),
}));
const ASK = "Ask with request_user_input, and only what would change the plan.";
const ASSUME = "Nobody is there to ask, so choose, and list the choice as an assumption.";
const NO_TO_DO_LIST = "update_plan is a to-do list for work in progress, and no way to propose a plan.";

const Typing = v.object({ session_id: v.number(), chars: v.pipe(v.string(), v.notValues(["", "\x03"])) });
/** An agent works with the thread's own permissions. */
const PUTS_AGENT_TO_WORK = ["spawn_agent", "send_input", "followup_task", "resume_agent"];

/** A thread's steps in plan mode. */
export class Planning {
  readonly tools: readonly Tool[];
  readonly spans: readonly Span[];
  readonly #context: FeatureContext;
  /** They were started before the mode, and keep the sandbox that they had. */
  #earlierCommands: readonly number[] = [];
  readonly #attempted = new WeakSet<object>();

  constructor(context: FeatureContext, keepPlan: (text: string) => void) {
    this.#context = context;
    const { tools } = readSettings(SettingsSchema, context.config.layers);
    const mayAsk = context.request.isAttended && tools?.experimental_request_user_input?.enabled !== false;
    this.tools = mayAsk ? [questionTool()] : [];
    const onText = (block: string): void => {
      const text = block.trim();
      if (text === "") return;
      keepPlan(text);
      const [subject = ""] = text.split("\n", 1);
      context.report.decide({
        kind: "plan",
        by: "model",
        outcome: "proposed",
        subject,
        reason: "it is ready",
      });
    };
    this.spans = [{ tag: "proposed_plan", isPlan: true, onText }];
  }

  async begin({ signal }: FeatureTurn): Promise<void> {
    const running = await abortable(this.#context.thread.request("listProcesses", {}), signal);
    this.#earlierCommands = running.map(({ id }) => id);
  }

  instructions(): string | undefined {
    const { config } = this.#context;
    if (readSettings(SettingsSchema, config.layers).include_collaboration_mode_instructions === false)
      return undefined;
    const text = planMode.trim().replace("{{questions}}", this.tools.length > 0 ? ASK : ASSUME);
    return config.tools.updatePlan ? `${text} ${NO_TO_DO_LIST}` : text;
  }

  /** Refuses the calls that would get around the sandbox. */
  async guard(pending: PendingCall, { report }: FeatureTurn): Promise<ToolResult> {
    const reason = this.#objectionTo(pending);
    if (!reason) return pending.run(pending.call);
    report.decide({ kind: "plan", by: "code", outcome: "guarded", subject: pending.call.name, reason });
    return { output: `${pending.call.name} is refused in plan mode: ${reason}.`, isError: true };
  }

  /** Under `untrusted` the gate still asks, but no answer makes plan mode write. */
  checkEffect(effect: Effect | { readonly type: "userShell" }): void {
    // A command is attempted again only with more than the sandbox gave it.
    const isRetry = this.#attempted.has(effect);
    this.#attempted.add(effect);
    const isEscalated = effect.type === "command" && (isRetry || effect.escalation !== undefined);
    if (effect.type === "patch" || effect.type === "permissions" || isEscalated)
      throw new ToolError("Plan mode is read-only. Put this step in the plan.");
  }

  #objectionTo({ call, input }: PendingCall): string | undefined {
    if (PUTS_AGENT_TO_WORK.includes(call.name)) return "another agent could change files";
    const isTyping = call.name === "write_stdin" && v.is(Typing, input);
    return isTyping && this.#earlierCommands.includes(input.session_id)
      ? "that command was started earlier, and could change files"
      : undefined;
  }
}
