// A client's own commands, in the sandbox that it names. The answer comes when the command has ended.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import {
  DEFAULT_OUTPUT_BYTES,
  DEFAULT_TIMEOUT_MS,
  type Order,
  Program,
  Size,
  Typing,
  type,
} from "../client-commands.ts";
import { configWith, SandboxPolicySchema } from "../codex/overrides.ts";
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

export const COMMAND_METHODS: Methods = {
  "command/exec": method(Exec, exec),

  "command/exec/write": method(
    v.object({ ...AboutCommand.entries, ...Typing.entries }),
    async (params, call) => {
      type(await call.commands.named(params.processId), params);
      return {};
    },
  ),

  "command/exec/resize": method(v.object({ ...AboutCommand.entries, size: Size }), async (params, call) => {
    (await call.commands.named(params.processId)).resize(params.size);
    return {};
  }),

  "command/exec/terminate": method(AboutCommand, async ({ processId }, call) => {
    (await call.commands.named(processId)).kill();
    return {};
  }),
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
