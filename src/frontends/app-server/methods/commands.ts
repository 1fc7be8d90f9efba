// A client's own commands, in the sandbox that it names. The answer comes when the command has ended.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { DEFAULT_OUTPUT_BYTES, DEFAULT_TIMEOUT_MS, type Order, Program } from "../client-commands.ts";
import { configWith, SandboxPolicySchema } from "../codex/overrides.ts";
import { checked } from "../rpc-error.ts";
import { commandControls } from "./command-controls.ts";
import { type Call, type Methods, maybeCount, maybeFlag, maybeText, method } from "./method.ts";

const AboutCommand = v.object({ processId: v.string() });
const Exec = v.object({
  ...Program.entries,
  processId: maybeText,
  outputBytesCap: maybeCount,
  disableOutputCap: maybeFlag,
  timeoutMs: maybeCount,
  disableTimeout: maybeFlag,
  cwd: maybeText,
  sandboxPolicy: v.nullish(SandboxPolicySchema),
  permissionProfile: maybeText,
});

const controls = commandControls((params, { commands }) =>
  commands.named(checked(AboutCommand, params).processId),
);

export const COMMAND_METHODS: Methods = {
  "command/exec": method(Exec, exec),
  "command/exec/write": controls.write,
  "command/exec/resize": controls.resize,
  "command/exec/terminate": controls.kill,
};

async function exec(params: v.InferOutput<typeof Exec>, call: Call): Promise<object> {
  const { processId, cwd, sandboxPolicy, permissionProfile: permissions } = params;
  if (!processId && (params.tty || params.streamStdin || params.streamStdoutStderr))
    throw new TiroError("A command with a terminal or a stream needs a processId.");

  const order: Order = {
    ...params,
    name: processId || undefined,
    config: call.engine.readConfig(configWith(call.config, { cwd, sandboxPolicy, permissions })),
    timeoutMs: params.disableTimeout ? null : (params.timeoutMs ?? DEFAULT_TIMEOUT_MS),
    outputBytesCap: params.disableOutputCap ? null : (params.outputBytesCap ?? DEFAULT_OUTPUT_BYTES),
    onOutput: (delta) => call.connection.notify("command/exec/outputDelta", { processId, ...delta }),
  };
  const { ended } = await call.commands.start(order, call);
  const { exitCode, stdout, stderr } = await ended;
  return { exitCode, stdout: stdout.text, stderr: stderr.text };
}
