import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setImmediate as nextLoopTurn } from "node:timers/promises";
import { waitAtMost } from "../../base/async.ts";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import type { OutputListener, SeparateStreams, TerminalSize } from "../environment.ts";
import { closeFifo, type Fifo } from "./fifo-pool.ts";

// A background job can hold the output open for good, so the end of the output is not waited for longer.
const DRAIN_MS = 100;
// On Windows a detached child has no console, without which PowerShell runs nothing.
const HAS_PROCESS_GROUPS = process.platform !== "win32";

export interface Child {
  readonly pid: number;
  /** Whether it leads a process group of its own. */
  readonly leadsGroup: boolean;
  /** The exit code, once the last output has been passed on. */
  readonly exited: Promise<number>;
  readonly write?: (text: string) => void;
  readonly resize?: (size: TerminalSize) => void;
}

export async function startPiped(
  launch: Launch,
  fifo: Fifo | undefined,
  onOutput: OutputListener,
): Promise<Child> {
  const output = fifo?.writeFd ?? "pipe";
  const { child, pid, exited } = await startProcess(
    launch,
    ["ignore", output, output],
    HAS_PROCESS_GROUPS,
  ).catch((error) => {
    if (fifo) closeFifo(fifo);
    throw error;
  });
  if (fifo) closeSync(fifo.writeFd);
  const streams = fifo ? [new Socket({ fd: fifo.readFd, writable: false })] : [child.stdout, child.stderr];
  return { pid, leadsGroup: HAS_PROCESS_GROUPS, exited: afterOutput(exited, streams, () => onOutput) };
}

export async function startSeparate(launch: Launch, io: SeparateStreams): Promise<Child> {
  const { child, pid, exited } = await startProcess(launch, "pipe", HAS_PROCESS_GROUPS);
  // It may exit without reading its input.
  if (child.stdin) io.input.pipe(child.stdin).on("error", () => {});
  const listenerOf = (stream: Readable | null): OutputListener =>
    stream === child.stderr ? io.onErrorOutput : io.onOutput;
  const drained = afterOutput(exited, [child.stdout, child.stderr], listenerOf);
  return { pid, leadsGroup: HAS_PROCESS_GROUPS, exited: drained };
}

export function afterOutput(
  exited: Promise<number>,
  streams: readonly (Readable | null)[],
  listenerOf: (stream: Readable | null) => OutputListener,
): Promise<number> {
  let isListening = true;
  let hasExited = false;
  const pass = (stream: Readable | null, chunk: Buffer): void => {
    // A background job's later output is still read, so that it is not killed by SIGPIPE.
    const backlog = isListening && listenerOf(stream)(chunk);
    if (hasExited || !(backlog instanceof Promise)) return;
    stream?.pause();
    void backlog.then(() => stream?.resume());
  };
  const allClosed = Promise.all(streams.map((stream) => readToClose(stream, (chunk) => pass(stream, chunk))));
  return exited.then(async (code) => {
    hasExited = true;
    for (const stream of streams) stream?.resume();
    await waitAtMost(DRAIN_MS, allClosed);
    // On a busy machine the timer can fire before what is already in the pipe has been read.
    await nextLoopTurn();
    isListening = false;
    return code;
  });
}

/** At a terminal the command stays in the foreground group, so that it can read keys. */
export async function startInherited(launch: Launch): Promise<Child> {
  const leadsGroup = HAS_PROCESS_GROUPS && !process.stdin.isTTY;
  const { pid, exited } = await startProcess(launch, "inherit", leadsGroup);
  return { pid, leadsGroup, exited };
}

function readToClose(stream: Readable | null, onChunk: (chunk: Buffer) => void): Promise<unknown> {
  return new Promise((resolve) => stream?.on("data", onChunk).on("error", resolve).on("close", resolve));
}

export async function startProcess(
  { argv: [program = "", ...args], env, cwd }: Launch,
  stdio: StdioOptions,
  detached: boolean,
): Promise<{ child: ChildProcess; pid: number; exited: Promise<number> }> {
  try {
    const child = spawn(program, args, { env, cwd, stdio, detached, windowsHide: true });
    if (child.pid === undefined) throw await new Promise((resolve) => child.once("error", resolve));
    const exited = new Promise<number>((resolve) => {
      child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    });
    return { child, pid: child.pid, exited };
  } catch (error) {
    if (errorCode(error) === "E2BIG") {
      throw new TiroError("The command is longer than the system allows (128 KiB). Put the text in a file.");
    }
    throw new TiroError(`Cannot start ${program}: ${describeError(error)}`);
  }
}
