import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { VERSION } from "../../base/version.ts";
import type { Engine } from "../../engine/engine.ts";
import { printWarning } from "../terminal-text.ts";
import { COMPLETION_COMMAND, opensUi, ROOT_COMMAND } from "../tui/commands.ts";
import { type Arguments, UsageError } from "./arguments.ts";
import type { Command } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { helpText } from "./help.ts";
import { parseCommandLine } from "./parse.ts";

/** Runs a command line and returns its exit code. The engine is loaded only for a command that needs it. */
export async function runCli(argv: readonly string[], loadEngine: () => Promise<Engine>): Promise<number> {
  try {
    const { command, args, warnings } = parseCommandLine(argv);
    warnings.forEach(printWarning);
    if (args.has("help") || args.has("version")) {
      process.stdout.write(args.has("help") ? helpText(command) : `tiro ${VERSION}\n`);
      return 0;
    }
    if (opensUi(command)) {
      checkTerminal(command, args);
      return await (await import("../tui/start.ts")).startUi(args, loadEngine);
    }
    if (command === COMPLETION_COMMAND) {
      const { completionScript } = await import("../tui/completion.ts");
      process.stdout.write(completionScript([ROOT_COMMAND, ...COMMANDS], args.operands[0]));
      return 0;
    }
    if (!command.load) throw new UsageError(`tiro ${command.path.join(" ")} needs a command.`);
    const run = await command.load();
    return await run(args, await loadEngine());
  } catch (error) {
    process.stderr.write(`error: ${printable(explain(error))}\n`);
    return error instanceof UsageError ? 2 : 1;
  }
}

function checkTerminal({ path }: Command, args: Arguments): void {
  if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb") return;
  if (path[0] === "agents")
    throw new TiroError("tiro agents needs a terminal. Without one, run: tiro threads --all");
  const exec = ["tiro exec", ...path, ...(args.has("local") ? ["--local"] : [])].join(" ");
  const advice = `Without one, run: ${exec}${path.length > 0 ? " --last" : ""} "TASK"`;
  const [word = ""] = args.operands;
  if (path.length === 0 && /^\S+$/.test(word))
    throw new UsageError(`There is no command "${word}", and a prompt needs a terminal. ${advice}`);
  throw new TiroError(`The terminal UI needs a terminal. ${advice}`);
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
