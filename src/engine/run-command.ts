// A front end's own command: outside any thread, and confined as a model's command would be.
import { TiroError } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import type { ProcessRequest } from "../environment/environment.ts";
import { openLocalEnvironment } from "../environment/local/local-environment.ts";
import type { Host } from "./host.ts";

export interface CommandRequest {
  readonly argv: readonly string[];
  /** On top of what a model's command gets. Null removes a variable. */
  readonly variables: Readonly<Record<string, string | null>>;
  readonly tty: boolean;
  onOutput(stream: "stdout" | "stderr", chunk: Buffer): void;
}

export interface CommandControl {
  /** Resolves after the last output, once everything that it started has ended. */
  readonly exitCode: Promise<number>;
  write(bytes: Buffer): void;
  closeInput(): void;
  kill(): void;
}

const END_OF_INPUT = "\x04";

export async function runCommand(
  host: Host,
  config: Config,
  request: CommandRequest,
  signal: AbortSignal,
): Promise<CommandControl> {
  const { environment, confinement } = openLocalEnvironment(
    withVariables(config, request),
    host.env,
    host.installation,
  );
  const io: ProcessRequest["io"] = {
    type: request.tty ? "terminal" : "pipe",
    onOutput: (chunk) => request.onOutput("stdout", chunk),
  };
  const command = { argv: request.argv };
  const running = await environment
    .spawn({ command, cwd: config.cwd, variables: {}, confinement, io }, signal)
    .catch(async (error: unknown) => {
      await environment.close();
      throw error;
    });

  const type = (text: string): void => {
    if (!running.write) throw new TiroError("The command has no input. Start it with a terminal.");
    running.write(text);
  };
  return {
    exitCode: running.exited.then(async ({ code, repairs }) => {
      for (const repair of repairs) request.onOutput("stderr", Buffer.from(`${repair}\n`));
      await environment.close();
      return code;
    }),
    write: (bytes) => type(bytes.toString()),
    closeInput: () => type(END_OF_INPUT),
    kill: () => running.kill(),
  };
}

function withVariables(config: Config, { variables }: CommandRequest): Config {
  const filterEnvironment: Config["shell"]["filterEnvironment"] = (inherited) => {
    const entries = Object.entries({ ...config.shell.filterEnvironment(inherited), ...variables });
    return Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
  };
  return { ...config, shell: { ...config.shell, filterEnvironment } };
}
