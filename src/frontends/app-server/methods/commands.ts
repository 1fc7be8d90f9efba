// A client's own commands. Each ends with the connection that started it.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { CommandControl } from "../../../engine/run-command.ts";
import { configWith, SandboxPolicySchema } from "../codex/overrides.ts";
import { MAX_BACKLOG_BYTES } from "../limits.ts";
import { type Call, type Method, type Methods, maybeCount, maybeFlag, maybeText, method } from "./method.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const DEFAULT_OUTPUT_BYTES = 1024 * 1024;
const TIMED_OUT = 124;

const word = v.pipe(v.string(), v.excludes("\0"));
const cells = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65_535));
const Size = v.object({ cols: cells, rows: cells });
const Exec = v.object({
  command: v.pipe(v.array(word), v.minLength(1)),
  processId: maybeText,
  tty: maybeFlag,
  size: v.nullish(Size),
  streamStdin: maybeFlag,
  streamStdoutStderr: maybeFlag,
  outputBytesCap: maybeCount,
  disableOutputCap: maybeFlag,
  timeoutMs: maybeCount,
  disableTimeout: maybeFlag,
  cwd: maybeText,
  env: v.nullish(v.record(word, v.nullable(word)), {}),
  sandboxPolicy: v.nullish(SandboxPolicySchema),
  permissionProfile: maybeText,
});

type ExecParams = v.InferOutput<typeof Exec>;
type Stream = "stdout" | "stderr";

export const COMMAND_METHODS: Methods = {
  "command/exec": method(Exec, exec),

  "command/exec/write": controlMethod(
    v.object({
      processId: v.string(),
      deltaBase64: v.nullish(v.pipe(v.string(), v.base64())),
      closeStdin: maybeFlag,
    }),
    ({ deltaBase64, closeStdin }, command) => {
      if (deltaBase64) command.write(Buffer.from(deltaBase64, "base64"));
      if (closeStdin) command.closeInput();
    },
  ),

  "command/exec/resize": controlMethod(v.object({ processId: v.string(), size: Size }), ({ size }, command) =>
    command.resize(size),
  ),

  "command/exec/terminate": controlMethod(v.object({ processId: v.string() }), (_params, command) =>
    command.kill(),
  ),
};

async function exec(params: ExecParams, call: Call): Promise<object> {
  const { processId, cwd, sandboxPolicy, permissionProfile: permissions } = params;
  const running = call.commands;
  if (processId && running.has(processId))
    throw new TiroError(`A command with the process id ${processId} is running. Choose another id.`);
  if (!processId && (params.tty || params.streamStdin || params.streamStdoutStderr))
    throw new TiroError("A command with a terminal or a stream needs a processId.");

  const config = call.engine.readConfig(configWith(call.config, { cwd, sandboxPolicy, permissions }));
  const outputs = { stdout: new Output("stdout", params, call), stderr: new Output("stderr", params, call) };
  const request = {
    argv: params.command,
    variables: params.env,
    tty: params.tty ?? false,
    size: params.size ?? undefined,
    takesInput: params.streamStdin ?? false,
    onOutput: (stream: Stream, chunk: Buffer) => outputs[stream].add(chunk),
  };
  const started = call.engine.runCommand(config, request, call.connection.closed);
  if (processId) running.set(processId, started);
  try {
    const exitCode = await supervise(await started, params, call);
    return { exitCode, stdout: outputs.stdout.text, stderr: outputs.stderr.text };
  } finally {
    if (processId) running.delete(processId);
  }
}

async function supervise(command: CommandControl, params: ExecParams, call: Call): Promise<number> {
  let hasTimedOut = false;
  const onTimeout = (): void => {
    hasTimedOut = true;
    command.kill();
  };
  const timeoutMs = Math.min(params.timeoutMs ?? DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const timer = params.disableTimeout ? undefined : setTimeout(onTimeout, timeoutMs);
  const endings = [call.connection.closed, call.stopping];
  for (const ending of endings) ending.addEventListener("abort", command.kill);
  if (endings.some(({ aborted }) => aborted)) command.kill();
  try {
    const code = await command.exitCode;
    return hasTimedOut ? TIMED_OUT : code;
  } finally {
    clearTimeout(timer);
    for (const ending of endings) ending.removeEventListener("abort", command.kill);
  }
}

function controlMethod<Params extends { readonly processId: string }>(
  schema: v.GenericSchema<unknown, Params>,
  act: (params: Params, command: CommandControl) => void,
): Method {
  return method(schema, async (params, { commands }) => {
    const command = await commands.get(params.processId);
    if (!command) throw new TiroError(`No command with the process id ${params.processId} is running.`);
    act(params, command);
    return {};
  });
}

/** One stream of a command: passed on as it comes, or else kept for the answer. */
class Output {
  readonly #kept: Buffer[] = [];
  readonly #take: (chunk: Buffer) => void;
  #room: number;

  constructor(stream: Stream, params: ExecParams, { connection }: Call) {
    const { processId, disableOutputCap, outputBytesCap } = params;
    const isStreamed = params.tty || params.streamStdoutStderr;
    const cap = disableOutputCap ? Number.POSITIVE_INFINITY : (outputBytesCap ?? DEFAULT_OUTPUT_BYTES);
    this.#room = isStreamed ? cap : Math.min(cap, MAX_BACKLOG_BYTES / 4);
    const pass = (chunk: Buffer): void => {
      const delta = { deltaBase64: chunk.toString("base64"), capReached: this.#room === 0 };
      connection.notify("command/exec/outputDelta", { processId, stream, ...delta });
    };
    this.#take = isStreamed ? pass : (chunk) => this.#kept.push(chunk);
  }

  get text(): string {
    return Buffer.concat(this.#kept).toString();
  }

  add(chunk: Buffer): void {
    if (this.#room === 0) return;
    const part = chunk.subarray(0, Math.min(chunk.length, this.#room));
    this.#room -= part.length;
    this.#take(part);
  }
}
