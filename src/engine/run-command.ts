// A front end's own command: outside any thread, and confined as a model's command would be.
import { PassThrough } from "node:stream";
import { TiroError } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import type { ProcessRequest, TerminalSize } from "../environment/environment.ts";
import { openLocalEnvironment } from "../environment/local/local-environment.ts";
import { unattendedProxy } from "../permissions/host-lists.ts";
import type { Host } from "./host.ts";

export interface CommandRequest {
  readonly argv: readonly string[];
  /** On top of what a model's command gets. Null removes a variable. */
  readonly variables: Readonly<Record<string, string | null>>;
  readonly tty: boolean;
  readonly size?: TerminalSize;
  /** In a terminal it always does. */
  readonly takesInput: boolean;
  onOutput(stream: "stdout" | "stderr", chunk: Buffer): void;
}

export interface CommandControl {
  /** Resolves after the last output, once everything that it started has ended. */
  readonly exitCode: Promise<number>;
  write(bytes: Buffer): void;
  closeInput(): void;
  resize(size: TerminalSize): void;
  kill(): void;
}

const MAX_UNREAD_BYTES = 16 * 1024 * 1024;
const END_OF_INPUT = "\x04";

export async function runCommand(
  host: Host,
  config: Config,
  request: CommandRequest,
  signal: AbortSignal,
): Promise<CommandControl> {
  const proxy = await unattendedProxy(config);
  const { environment, confinement } = openLocalEnvironment(
    withVariables(config, request),
    host.env,
    host.installation,
  );
  const input = new PassThrough();
  if (!request.takesInput) input.end();
  const onOutput = (chunk: Buffer): void => request.onOutput("stdout", chunk);
  const onErrorOutput = (chunk: Buffer): void => request.onOutput("stderr", chunk);
  const io: ProcessRequest["io"] = request.tty
    ? { type: "terminal", onOutput, size: request.size }
    : { type: "separate", input, onOutput, onErrorOutput };
  const command = { argv: request.argv };
  const running = await environment
    .spawn({ command, cwd: config.cwd, variables: {}, confinement, proxy, io }, signal)
    .catch(async (error: unknown) => {
      await environment.close();
      throw error;
    });

  return {
    exitCode: running.exited.then(async ({ code, repairs }) => {
      for (const repair of repairs) request.onOutput("stderr", Buffer.from(`${repair}\n`));
      await environment.close();
      return code;
    }),
    write(bytes) {
      if (running.write) return running.write(bytes.toString());
      if (input.writableEnded) throw new TiroError("The command's input is closed.");
      if (input.writableLength > MAX_UNREAD_BYTES)
        throw new TiroError("The command has not read its earlier input. Try again later.");
      input.write(bytes);
    },
    closeInput: () => (running.write ? running.write(END_OF_INPUT) : input.end()),
    resize(size) {
      if (!running.resize) throw new TiroError("The command has no terminal.");
      running.resize(size);
    },
    kill: () => running.kill(),
  };
}

/** Runs a program on Tiro's own streams, and returns its exit code. */
export async function runOnOwnStreams(
  host: Host,
  config: Config,
  argv: readonly string[],
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<number> {
  const proxy = await unattendedProxy(config);
  const { environment, confinement, warnings } = openLocalEnvironment(config, host.env, host.installation);
  for (const warning of [...config.warnings, ...warnings]) warn(warning);
  try {
    const running = await environment.spawn(
      { command: { argv }, cwd: config.cwd, variables: {}, confinement, proxy, io: { type: "inherit" } },
      signal,
    );
    signal.addEventListener("abort", () => running.signal("SIGINT"));
    const { code, repairs } = await running.exited;
    repairs.forEach(warn);
    return code;
  } finally {
    await environment.close();
  }
}

function withVariables(config: Config, { variables }: CommandRequest): Config {
  const filterEnvironment: Config["shell"]["filterEnvironment"] = (inherited) => {
    const entries = Object.entries({ ...config.shell.filterEnvironment(inherited), ...variables });
    return Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
  };
  return { ...config, shell: { ...config.shell, filterEnvironment } };
}
