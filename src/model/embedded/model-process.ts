// Tiro's end of the process that holds the model.
import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { AsyncQueue } from "../../base/async.ts";
import type { ProcessEnv } from "../../config/config.ts";
import {
  type Command,
  type Envelope,
  LOAD_ID,
  type LoadSettings,
  type Prompt,
  type Report,
} from "./messages.ts";

/** It needs no key, and must load no code that a variable names. */
const PASSED_VARIABLES = /^(HOME|TMPDIR|LANG|GGML_\w+|OMP_\w+)$/;
const LOG_TAIL_LENGTH = 400;

export class ModelProcess {
  hasEnded = false;
  readonly #child: ChildProcess;
  readonly #readers = new Map<number, AsyncQueue<Report>>();
  #lastId = LOAD_ID;
  #logTail = "";

  constructor(program: string, settings: LoadSettings, env: ProcessEnv) {
    const passed = Object.entries(env).filter(([name]) => PASSED_VARIABLES.test(name));
    this.#child = fork(program, [JSON.stringify(settings)], {
      cwd: "/",
      // Threads that spin while they wait would starve the commands that the model runs.
      env: { OMP_WAIT_POLICY: "passive", ...Object.fromEntries(passed) },
      execArgv: [],
      // Ctrl-C at the terminal ends a turn, and must not unload the model.
      detached: true,
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.#child.on("message", (envelope: Envelope) => this.#receive(envelope));
    this.#child.on("error", (error) => this.#end(error.message));
    this.#child.on("close", (code, signal) =>
      this.#end(`its process ended with ${signal ?? `code ${code}`}.`),
    );
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#logTail = (this.#logTail + text).slice(-LOG_TAIL_LENGTH);
    });
  }

  /** To be read at once after the process is started. */
  loading(): AsyncIterable<Report> {
    return this.#reports(LOAD_ID, new AsyncQueue());
  }

  /** Goes on until the caller stops reading or the signal aborts. Either stops the model. */
  async *generate(prompt: Prompt, signal: AbortSignal): AsyncIterable<Report> {
    const id = ++this.#lastId;
    const queue = new AsyncQueue<Report>();
    const onAbort = (): void => queue.end();
    signal.addEventListener("abort", onAbort);
    this.#send({ type: "generate", id, prompt });
    try {
      yield* this.#reports(id, queue);
    } finally {
      signal.removeEventListener("abort", onAbort);
      this.#send({ type: "abort", id });
    }
  }

  closeIfIdle(): void {
    if (this.#readers.size > 0) return;
    this.hasEnded = true;
    this.#child.kill("SIGKILL");
  }

  async *#reports(id: number, queue: AsyncQueue<Report>): AsyncIterable<Report> {
    this.#readers.set(id, queue);
    this.#holdTiroOpenIfBusy();
    try {
      for await (const report of queue) {
        yield report.type === "failed" ? { ...report, words: `${report.words} ${this.#logTail}` } : report;
      }
    } finally {
      this.#readers.delete(id);
      this.#holdTiroOpenIfBusy();
    }
  }

  #holdTiroOpenIfBusy(): void {
    const method = this.#readers.size > 0 ? "ref" : "unref";
    this.#child[method]();
    this.#child.channel?.[method]();
    (this.#child.stderr as Socket | null)?.[method]();
  }

  #receive({ id, report }: Envelope): void {
    if (id === LOAD_ID && report.type === "failed") {
      this.#end(report.words);
      this.#child.kill("SIGKILL");
    } else {
      this.#readers.get(id)?.push(report);
    }
  }

  #send(command: Command): void {
    // If the process is gone, its "close" event tells the readers.
    this.#child.send(command, () => {});
  }

  #end(words: string): void {
    this.hasEnded = true;
    for (const queue of this.#readers.values()) queue.push({ type: "failed", words });
  }
}
