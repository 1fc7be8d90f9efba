#!/usr/bin/env node
// The `tiro` command: the one place that wires the engine, its features and the front ends together.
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
  return new Promise((resolve) => stream.write("", resolve));
}

async function main(): Promise<void> {
  // A reader that has gone away, as `head` does, is no reason for a stack trace.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const code = await runCli(process.argv.slice(2), loadEngine);
  await Promise.all([process.stdout, process.stderr].map(flushed));
  process.exit(code);
}

void main();
