import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { VERSION } from "../../base/version.ts";
import type { Engine } from "../../engine/engine.ts";
import { UsageError } from "./arguments.ts";
import { helpText } from "./help.ts";
import { parseCommandLine } from "./parse.ts";

/** Runs a command line and returns its exit code. The engine is loaded only for a command that needs it. */
export async function runCli(argv: readonly string[], loadEngine: () => Promise<Engine>): Promise<number> {
  try {
    const { command, args } = parseCommandLine(argv);
    if (args.has("help") || args.has("version")) {
      process.stdout.write(args.has("help") ? helpText(command) : `tiro ${VERSION}\n`);
      return 0;
    }
    if (!command) {
      const unknown = args.operands[0] === undefined ? "" : `There is no command "${args.operands[0]}". `;
      const local = args.has("local") ? " --local" : "";
      throw new UsageError(`${unknown}To give Tiro a task, run: tiro exec${local} "TASK"`);
    }
    if (!command.load) throw new UsageError(`tiro ${command.path.join(" ")} needs a command.`);
    const run = await command.load();
    return await run(args, await loadEngine());
  } catch (error) {
    process.stderr.write(`error: ${printable(explain(error))}\n`);
    return error instanceof UsageError ? 2 : 1;
  }
}

function explain(error: unknown): string {
  if (error instanceof UsageError) return `${error.message}\nFor the commands and flags, add --help.`;
  if (error instanceof TiroError) return error.message;
  if (error instanceof Error && error.message.includes("uv_cwd"))
    return "The current folder has been removed. Change to one that exists.";
  // A system error's own message names the file. Anything else is a bug, and its stack helps whoever reports it.
  if (error instanceof Error)
    return errorCode(error) ? error.message : `This is a bug in Tiro. ${error.stack}`;
  return describeError(error);
}
