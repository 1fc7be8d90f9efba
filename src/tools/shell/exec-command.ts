import { resolve } from "node:path";
import { functionTool, withoutParameters } from "../function-tool.ts";
import { type GatedPlan, type Tool, type ToolContext, ToolError } from "../tool.ts";
import { CHUNK_TYPE } from "./chunk.ts";
import { execInputSchema, hasSessions } from "./exec-input.ts";
import { planCommand, type ShellSetup } from "./plan-command.ts";

const MAY_BE_PATCH = /apply_?patch|\*\*\* Begin Patch/;

const RARELY_NEEDED = ["shell", "login", "max_output_tokens"];
const FOR_ESCALATION = ["sandbox_permissions", "justification", "prefix_rule", "additional_permissions"];

const STILL_RUNNING =
  "One that is still running when the wait ends goes on, and returns a session ID for write_stdin.";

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
  return functionTool({
    aliases: { command: "cmd", cwd: "workdir" },
    name: "exec_command",
    description: `Runs a shell command and returns its output.${hasSessions(setup.config) ? ` ${STILL_RUNNING}` : ""}`,
    input: execInputSchema(setup.config),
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
