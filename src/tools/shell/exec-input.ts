// The parameters of exec_command.
import * as v from "valibot";
import type { Config } from "../../config/config.ts";
import { valueAt } from "../../config/toml.ts";
import { optional } from "../function-tool.ts";
import { RequestedPermissions } from "../requested-permissions.ts";
import { DEFAULT_WAIT_MS, MAX_WAIT_MS, maxOutputTokens } from "./limits.ts";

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

const WIDENING = {
  sandbox_permissions: optional(
    v.picklist(["use_default", "with_additional_permissions", "require_escalated"]),
    "Asks the user for additional_permissions in the sandbox, or failing that, to run outside it.",
  ),
  additional_permissions: v.optional(RequestedPermissions),
};
const InputWithPermissions = v.object({ ...Input.entries, ...WIDENING });

export type ExecInput = v.InferOutput<typeof InputWithPermissions> & { readonly timeout_ms?: number };

export function execInputSchema(config: Config): v.GenericSchema<ExecInput> {
  const schema = config.permissions.additionalPermissions ? InputWithPermissions : Input;
  if (hasSessions(config)) return schema;
  const { tty, yield_time_ms, ...entries } = Input.entries;
  const timeout_ms = optional(v.number(), `It is killed after this long. Default ${DEFAULT_WAIT_MS}.`);
  const oneShot = { ...entries, timeout_ms };
  return schema === Input ? v.object(oneShot) : v.object({ ...oneShot, ...WIDENING });
}

/** Whether a command may outlive its call. As in Codex, only requirements can rule that out. */
export function hasSessions({ layers }: Config): boolean {
  return !layers.some(
    ({ kind, table }) => kind === "required" && valueAt(table, ["features", "unified_exec"]) === false,
  );
}
