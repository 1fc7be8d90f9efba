import { closeSync, constants, openSync } from "node:fs";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import type { OutputListener, TerminalSize } from "../environment.ts";
import type { Child } from "./child.ts";

const SIZE = { cols: 120, rows: 40 };
const EXIT_CHECK_MS = 20;

export async function startInTerminal(
  launch: Launch,
  onOutput: OutputListener,
  size: TerminalSize = SIZE,
): Promise<Child> {
  const pty = await import("@lydell/node-pty").catch((error: unknown) => {
    const cause = describeError(error).split("\n")[0];
    throw new TiroError(`No terminal can be opened here (${cause}). Run the command without tty.`);
  });
  const [program = "", ...args] = launch.argv;
  // Windows gives text only, and prints a warning at any choice of encoding.
  const asBytes = process.platform === "win32" ? {} : { encoding: null };
  const options = { ...size, ...asBytes, name: "dumb", cwd: launch.cwd, env: launch.env };
  const terminal = pty.spawn(program, args, options);

  // When the last user of the terminal closes it, Node stops reading and drops the output that is left.
  const device = "ptsName" in terminal ? String(terminal.ptsName) : undefined;
  const keptOpen = device === undefined ? undefined : openSync(device, constants.O_RDWR | constants.O_NOCTTY);

  terminal.onData((chunk: string | Buffer) => {
    const backlog = onOutput(Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk));
    if (backlog instanceof Promise && isAlive(terminal.pid)) pauseUntil(backlog, terminal);
  });
  const exited = new Promise<number>((resolve) => {
    terminal.onExit(({ exitCode, signal }) => {
      if (keptOpen !== undefined) closeSync(keptOpen);
      resolve(signal ? 128 + signal : exitCode);
    });
  });
  return {
    pid: terminal.pid,
    leadsGroup: true,
    exited,
    write: (text) => terminal.write(text),
    resize: ({ cols, rows }) => terminal.resize(cols, rows),
  };
}

/** A terminal drops what is unread soon after its program has ended, and tells of that end only then. */
function pauseUntil(
  backlog: Promise<unknown>,
  terminal: { pid: number; pause(): void; resume(): void },
): void {
  const resume = (): void => {
    clearInterval(watch);
    terminal.resume();
  };
  const watch = setInterval(() => isAlive(terminal.pid) || resume(), EXIT_CHECK_MS);
  terminal.pause();
  void backlog.then(resume);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
