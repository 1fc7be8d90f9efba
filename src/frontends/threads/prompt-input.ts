// `tiro debug prompt-input`. Nothing is sent to the model, and nothing is stored.
import type { Engine } from "../../engine/engine.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { imagePaths } from "../cli/image-paths.ts";
import { printableJson, printWarning } from "../terminal-text.ts";

export async function promptInput(args: Arguments, engine: Engine): Promise<number> {
  const thread = await engine.startThread(configRequest(args), {
    start: { type: "new" },
    ephemeral: true,
    isAttended: false,
    source: "debug",
  });
  try {
    const input = await thread.request("readPrompt", { text: args.operands[0], images: imagePaths(args) });
    process.stdout.write(`${printableJson(input, 2)}\n`);
  } finally {
    thread.submit({ type: "shutdown" });
    for await (const event of thread.events) if (event.type === "warning") printWarning(event.message);
  }
  return 0;
}
