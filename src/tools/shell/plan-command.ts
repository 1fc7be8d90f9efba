// A command as the gate sees it, and its run once it has passed.
import { shellJoin } from "../../base/text.ts";
import type { Config } from "../../config/config.ts";
import type { CommandEffect } from "../../permissions/effect.ts";
import type { CommandItem } from "../../protocol/items.ts";
import type { SavedOutput } from "../../store/saved-output.ts";
import { resolvePermissions } from "../requested-permissions.ts";
import { type GatedPlan, type ToolContext, ToolError } from "../tool.ts";
import { chooseShell } from "./choose-shell.ts";
import { commandVariables } from "./command-variables.ts";
import { type ExecInput, hasSessions } from "./exec-input.ts";
import { firstWaitMs, MAX_TIMEOUT_MS, outputTokenLimit, timeoutMs } from "./limits.ts";
import { Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";

const WAITS = /\b(sleep|wait)\b/;

export interface ShellSetup {
  readonly threadId: string;
  readonly config: Config;
  readonly sessions: Sessions;
  readonly saved: SavedOutput;
}

export async function planCommand(
  input: ExecInput,
  cwd: string,
  callId: string,
  context: ToolContext,
  { threadId, config, sessions, saved }: ShellSetup,
): Promise<GatedPlan> {
  const { environment, report } = context;
  const { cmd: script, tty = false } = input;
  const shell = chooseShell(input.shell, environment, config);
  const login = config.shell.allowLogin && (input.login ?? true);
  const command = shellJoin([shell, login ? "-lc" : "-c", script]);
  const id = sessions.newId();
  const item: CommandItem = {
    type: "commandExecution",
    id: callId,
    command,
    cwd,
    status: "inProgress",
    aggregatedOutput: null,
    exitCode: null,
    durationMs: null,
    sessionId: id,
  };
  const escalation = await escalationOf(input, cwd, context);
  const { justification, prefix_rule: suggestedPrefix } = input;

  return {
    effect: { type: "command", command, cwd, shell, script, tty, escalation, justification, suggestedPrefix },
    itemId: callId,
    item,
    refusal: (reason) =>
      `exec_command failed: CreateProcess { message: "Rejected(\\"\`${command}\` rejected: ${reason}\\")" }`,

    async run(permit, signal) {
      const { confinement, proxy, distrustsWorkspace } = permit;
      const variables = commandVariables(threadId, callId, confinement, environment.platform);
      const request = {
        command: { shell, script, login },
        cwd,
        variables,
        confinement,
        proxy,
        distrustsWorkspace,
      };
      const session = await Session.start(
        { id, item, request, permit, tty, report, saved },
        environment,
        signal,
      );

      const mayOutlive = hasSessions(config);
      if (!mayOutlive) session.killAfter(timeoutMs(input.timeout_ms));
      const ms = mayOutlive ? firstWaitMs(input.yield_time_ms, environment.platform) : 2 * MAX_TIMEOUT_MS;
      const tokenLimit = outputTokenLimit(input.max_output_tokens, context);
      const { isRunning, ...result } = await sessions.waitFor(session, { ms, tokenLimit, signal, report });
      if (isRunning) {
        sessions.keep(session, report);
        return result;
      }
      return { ...result, ...(WAITS.test(script) && { fingerprint: null }), item: await session.ended };
    },
  };
}

async function escalationOf(
  input: ExecInput,
  cwd: string,
  context: ToolContext,
): Promise<CommandEffect["escalation"]> {
  if (input.sandbox_permissions === "require_escalated") return "unsandboxed";
  if (input.sandbox_permissions !== "with_additional_permissions") return undefined;
  if (!input.additional_permissions)
    throw new ToolError("exec_command failed: additional_permissions is missing");
  return resolvePermissions(input.additional_permissions, cwd, context);
}
