// A client's own programs, with no sandbox. The answer comes at the start, and a notification at the end.
import * as v from "valibot";
import { describeError } from "../../../base/errors.ts";
import {
  DEFAULT_OUTPUT_BYTES,
  DEFAULT_TIMEOUT_MS,
  type Ending,
  type Order,
  Program,
} from "../client-commands.ts";
import { configWith } from "../codex/overrides.ts";
import { checked } from "../rpc-error.ts";
import { commandControls } from "./command-controls.ts";
import { absolutePath, type Call, count, type Methods, method, shortText } from "./method.ts";

const AboutProcess = v.object({ processHandle: shortText });
const Spawn = v.object({
  ...AboutProcess.entries,
  ...Program.entries,
  cwd: absolutePath,
  timeoutMs: v.optional(v.nullable(count), DEFAULT_TIMEOUT_MS),
  outputBytesCap: v.optional(v.nullable(count), DEFAULT_OUTPUT_BYTES),
});

const controls = commandControls((params, { processes }) =>
  processes.named(checked(AboutProcess, params).processHandle),
);

export const PROCESS_METHODS: Methods = {
  "process/spawn": method(Spawn, spawn),
  "process/writeStdin": controls.write,
  "process/resizePty": controls.resize,
  "process/kill": controls.kill,
};

async function spawn(params: v.InferOutput<typeof Spawn>, call: Call): Promise<void> {
  const { processHandle, cwd } = params;
  const tell = (notification: string, fields: object): void =>
    call.connection.notify(notification, { processHandle, ...fields });
  // Asked for as any client could ask for it, so that the machine's requirements have their say.
  const config = call.engine.readConfig(configWith(call.config, { cwd, sandbox: "danger-full-access" }));
  const order: Order = {
    ...params,
    name: processHandle,
    config,
    onOutput: (delta) => tell("process/outputDelta", delta),
  };
  const { ended } = await call.processes.start(order, call);
  call.reply({});
  if (config.sandboxPolicy.type !== "dangerFullAccess")
    tell("warning", {
      message: `Process ${processHandle} runs in a sandbox, as this machine's requirements demand.`,
    });
  // The request is over, and must not keep the server from closing.
  ended.then(
    (ending) => tell("process/exited", codexEnding(ending)),
    (error: unknown) => tell("warning", { message: `Process ${processHandle}: ${describeError(error)}` }),
  );
}

function codexEnding({ exitCode, stdout, stderr }: Ending): object {
  return {
    exitCode,
    outputDrainTimedOut: false,
    stdout: stdout.text,
    stdoutCapReached: stdout.isFull,
    stderr: stderr.text,
    stderrCapReached: stderr.isFull,
  };
}
