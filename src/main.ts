// The `tiro` command: the one place that wires the engine, its features and the front ends together.
import { describeError, errorCode } from "./base/errors.ts";
import type { Engine } from "./engine/engine.ts";
import { runCli } from "./frontends/cli/cli.ts";

async function loadEngine(): Promise<Engine> {
  const [{ Engine }, editTools, images, todo, reviewer, codeMode] = await Promise.all([
    import("./engine/engine.ts"),
    import("./features/edit-tools/feature.ts"),
    import("./features/images/feature.ts"),
    import("./features/todo/todo.ts"),
    import("./features/reviewer/feature.ts"),
    import("./features/code-mode/feature.ts"),
  ]);
  return new Engine({
    env: process.env,
    installation: { distFolder: __dirname },
    features: [editTools.editToolsFeature, images.imagesFeature, todo.todoFeature, reviewer.reviewerFeature],
    modelFeatures: [codeMode.codeModeFeature],
  });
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
