import { resolve } from "node:path";
import * as v from "valibot";
import { shellJoin } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import type { Config } from "../../config/config.ts";
import type { CommandEffect } from "../../permissions/effect.ts";
import type { CommandItem } from "../../protocol/items.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import type { SavedOutput } from "../../store/saved-output.ts";
import { functionTool, optional, withoutParameters } from "../function-tool.ts";
import { RequestedPermissions, resolvePermissions } from "../requested-permissions.ts";
import { type GatedPlan, type Tool, type ToolContext, ToolError } from "../tool.ts";
import { chooseShell } from "./choose-shell.ts";
import { clamp, MAX_WAIT_MS, MIN_WAIT_MS, maxOutputTokens, outputTokenLimit } from "./limits.ts";
import { CHUNK_TYPE, Session } from "./session.ts";
import type { Sessions } from "./sessions.ts";

const DEFAULT_WAIT_MS = 10_000;
const MAY_BE_PATCH = /apply_?patch|\*\*\* Begin Patch/;
const WAITS = /\b(sleep|wait)\b/;

const RARELY_NEEDED = ["shell", "login", "max_output_tokens"];
const FOR_ESCALATION = ["sandbox_permissions", "justification", "prefix_rule", "additional_permissions"];

const Input = v.object({
  cmd: v.pipe(v.string(), v.description("The shell script to run.")),
  workdir: optional(v.string(), "Default: the working folder."),
  tty: optional(v.boolean(), "Gives it a terminal, which write_stdin needs in order to type. Default false."),
  yield_time_ms: optional(
    v.number(),
    `How long to wait for it. Default ${DEFAULT_WAIT_MS}, at most ${MAX_WAIT_MS}.`,
  ),
  max_output_tokens: maxOutputTokens,
  shell: optional(v.string(), "Default: the user's shell."),
  login: optional(v.boolean(), "Uses the login profile's environment. Default true."),
  sandbox_permissions: optional(
    v.picklist(["use_default", "require_escalated"]),
    "require_escalated asks the user to let it run outside the sandbox.",
  ),
  justification: optional(v.string(), "With require_escalated: why that is needed."),
  prefix_rule: optional(
    v.array(v.string()),
    'With require_escalated: leading words that the user could always allow, such as ["npm", "install"].',
  ),
});

const InputWithPermissions = v.object({
  ...Input.entries,
  sandbox_permissions: optional(
    v.picklist(["use_default", "with_additional_permissions", "require_escalated"]),
    "Asks the user for additional_permissions in the sandbox, or failing that, to run outside it.",
  ),
  additional_permissions: v.optional(RequestedPermissions),
});

type Input = v.InferOutput<typeof InputWithPermissions>;

export interface ShellSetup {
  readonly threadId: string;
  readonly config: Config;
  readonly sessions: Sessions;
  readonly saved: SavedOutput;
}

/**
 * Small models fill in every parameter that they are shown. So only the models that were trained on this tool are
 * shown all of them, though any model may use any.
 */
export function execCommandTool(setup: ShellSetup, hasApprover: boolean): Tool {
  const whole = wholeTool(setup);
  const tool = setup.config.tools.terminals ? whole : withoutParameters(whole, ["tty"]);
  const hidden = hasApprover ? RARELY_NEEDED : [...RARELY_NEEDED, ...FOR_ESCALATION];
  const short = withoutParameters(tool, hidden);
  return { ...tool, spec: (model) => (model.knowsApplyPatch ? tool : short).spec(model) };
}

function wholeTool(setup: ShellSetup): Tool {
  return functionTool<v.GenericSchema<Input>>({
    aliases: { command: "cmd", cwd: "workdir" },
    name: "exec_command",
    description:
      "Runs a shell command and returns its output. One that is still running when the wait ends goes on, and returns a session ID for write_stdin.",
    input: setup.config.permissions.additionalPermissions ? InputWithPermissions : Input,
    valueType: CHUNK_TYPE,
    isExclusive: ({ cmd }) => MAY_BE_PATCH.test(cmd),

    async plan(input, context, callId) {
      if (input.cmd.includes("\0")) throw new ToolError("exec_command failed: cmd holds a NUL character");
      if (input.tty && !setup.config.tools.terminals)
        throw new ToolError("exec_command failed: the user has turned terminals off. Leave out `tty`.");
      const cwd = resolve(context.cwd, input.workdir ?? ".");
      if (!(await context.environment.files.isFolder(cwd))) {
        throw new ToolError(`exec_command failed: workdir ${cwd} is not a folder`);
      }
      const asPatch = MAY_BE_PATCH.test(input.cmd)
        ? await planIfPatch(input.cmd, cwd, callId, context)
        : undefined;
      return asPatch ?? planCommand(input, cwd, callId, context, setup);
    },
  });
}

async function planIfPatch(
  script: string,
  workdir: string,
  callId: string,
  context: ToolContext,
): Promise<GatedPlan | undefined> {
  const { patchInShellCommand } = await import("../../patch/shell-form.ts");
  const form = patchInShellCommand(script);
  if (!form) return undefined;
  if (form.type === "bare") {
    throw new ToolError(
      "apply_patch verification failed: this is a patch, not a command. Send it to apply_patch.",
    );
  }

  const { planPatch } = await import("../patch/plan-patch.ts");
  const header = (seconds: number): string => `Wall time: ${seconds.toFixed(4)} seconds\nOutput:\n`;
  return planPatch({ callId, text: form.patch, cwd: resolve(workdir, form.folder ?? "."), header }, context);
}

async function escalationOf(
  input: Input,
  cwd: string,
  context: ToolContext,
): Promise<CommandEffect["escalation"]> {
  if (input.sandbox_permissions === "require_escalated") return "unsandboxed";
  if (input.sandbox_permissions !== "with_additional_permissions") return undefined;
  if (!input.additional_permissions)
    throw new ToolError("exec_command failed: additional_permissions is missing");
  return resolvePermissions(input.additional_permissions, cwd, context);
}

async function planCommand(
  input: Input,
  cwd: string,
  callId: string,
  context: ToolContext,
  setup: ShellSetup,
): Promise<GatedPlan> {
  const { environment, report } = context;
  const { sessions, saved } = setup;
  const shell = chooseShell(input.shell, environment, setup.config);
  const login = setup.config.shell.allowLogin && (input.login ?? true);
  const command = shellJoin([shell, login ? "-lc" : "-c", input.cmd]);
  const item: CommandItem = {
    type: "commandExecution",
    id: callId,
    command,
    cwd,
    status: "inProgress",
    aggregatedOutput: null,
    exitCode: null,
    durationMs: null,
  };

  return {
    effect: {
      type: "command",
      command,
      cwd,
      shell,
      script: input.cmd,
      tty: input.tty ?? false,
      escalation: await escalationOf(input, cwd, context),
      justification: input.justification,
      suggestedPrefix: input.prefix_rule,
    },
    itemId: callId,
    item,
    refusal: (reason) =>
      `exec_command failed: CreateProcess { message: "Rejected(\\"\`${command}\` rejected: ${reason}\\")" }`,

    async run(permit, signal) {
      const { confinement, proxy, distrustsWorkspace } = permit;
      const variables = commandVariables(setup.threadId, callId, confinement, environment.platform);
      const request = {
        command: { shell, script: input.cmd, login },
        cwd,
        variables,
        confinement,
        proxy,
        distrustsWorkspace,
      };
      const start = { id: sessions.newId(), item, request, permit, tty: input.tty ?? false, report, saved };
      const session = await Session.start(start, environment, signal);

      const ms = clamp(input.yield_time_ms ?? DEFAULT_WAIT_MS, MIN_WAIT_MS, MAX_WAIT_MS);
      const tokenLimit = outputTokenLimit(input.max_output_tokens, context);
      const { isRunning, ...result } = await sessions.waitFor(session, { ms, tokenLimit, signal, report });
      if (isRunning) {
        sessions.keep(session, report);
        return result;
      }
      return { ...result, ...(WAITS.test(input.cmd) && { fingerprint: null }), item: await session.ended };
    },
  };
}

/** Plain, unpaged output; and the CODEX_ names, which projects' scripts already look for. */
export function commandVariables(
  threadId: string,
  callId: string,
  confinement: Confinement | undefined,
  platform: string = process.platform,
): Record<string, string> {
  const locale = platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return {
    NO_COLOR: "1",
    TERM: "dumb",
    COLORTERM: "",
    PAGER: "cat",
    GIT_PAGER: "cat",
    GH_PAGER: "cat",
    LANG: locale,
    LC_ALL: locale,
    LC_CTYPE: locale,
    TIRO_VERSION: VERSION,
    CODEX_CI: "1",
    CODEX_THREAD_ID: threadId,
    CODEX_SESSION_ID: threadId,
    CODEX_TOOL_CALL_ID: callId.replaceAll("\0", ""),
    ...(confinement?.network === "off" && { CODEX_SANDBOX_NETWORK_DISABLED: "1" }),
  };
}
