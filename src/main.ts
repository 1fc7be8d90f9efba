// The `tiro` command.
import { describeError, errorCode } from "./base/errors.ts";
import type { Engine } from "./engine/engine.ts";
import { runCli } from "./frontends/cli/cli.ts";

async function loadEngine(): Promise<Engine> {
  const { createEngine } = await import("./wiring.ts");
  return createEngine(process.env, __dirname);
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write("", () => setImmediate(resolve)));
}

async function main(): Promise<void> {
  let outputError: Error | undefined;
  process.stdout.on("error", (error) => {
    outputError ??= error;
  });
  process.stderr.on("error", () => {});

  const code = await runCli(process.argv.slice(2), loadEngine);
  await flushed(process.stdout);
  // A reader that has gone away, as `head` does, has all that it wants.
  const isOutputLost = outputError !== undefined && errorCode(outputError) !== "EPIPE";
  if (isOutputLost) process.stderr.write(`error: Cannot write to stdout: ${describeError(outputError)}.\n`);
  await flushed(process.stderr);
  process.exit(isOutputLost ? 1 : code);
}

void main();
