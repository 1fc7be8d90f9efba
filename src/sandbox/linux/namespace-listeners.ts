// Sockets that listen inside a network namespace but belong to Tiro, which accepts there and dials outside.
import { spawn } from "node:child_process";
import { Server, type Socket } from "node:net";
import { describeError, TiroError } from "../../base/errors.ts";

const BATCH_SIZE = 16;
const MAKER_TIMEOUT_MS = 30_000;

/** A socket stays in the namespace where it was made, whichever process holds it. */
const MAKER_SCRIPT = `
  process.on("message", () => process.exit()).on("disconnect", () => process.exit());
  for (let made = 0; made < ${BATCH_SIZE}; made++) {
    const listener = require("node:net").createServer();
    listener.listen(0, "127.0.0.1", () => process.send("listener", listener));
  }
`;

export class NamespaceListeners {
  readonly #joinCommand: readonly string[];
  readonly #all: Server[] = [];
  /** Oldest first, so that a port rests as long as it can before it stands for another command. */
  readonly #idle: Server[] = [];
  readonly #closing = new AbortController();
  #nextBatch: Promise<void> | undefined;

  /** `joinCommand` is `nsenter` with the arguments by which it enters the namespace. */
  constructor(joinCommand: readonly string[]) {
    this.#joinCommand = joinCommand;
  }

  /** A listener on the namespace's loopback that is the caller's alone until `release`. */
  async take(): Promise<{ listener: Server; release(): void }> {
    for (;;) {
      if (this.#closing.signal.aborted) throw new TiroError("The sandbox's network has been closed.");
      const listener = this.#idle.shift();
      if (listener) return this.#lend(listener);
      this.#nextBatch ??= this.#addBatch().finally(() => {
        this.#nextBatch = undefined;
      });
      await this.#nextBatch;
    }
  }

  close(): void {
    this.#closing.abort();
    for (const listener of this.#all.splice(0)) listener.close();
  }

  #lend(listener: Server): { listener: Server; release(): void } {
    listener.off("connection", refuse);
    let isLent = true;
    const release = (): void => {
      if (isLent) this.#rest(listener);
      isLent = false;
    };
    return { listener, release };
  }

  #rest(listener: Server): void {
    this.#idle.push(listener.on("connection", refuse));
  }

  async #addBatch(): Promise<void> {
    const { signal } = this.#closing;
    const listeners = await makeListeners(this.#joinCommand, signal);
    for (const listener of listeners) {
      this.#all.push(listener);
      this.#rest(listener.off("connection", refuse));
    }
    if (signal.aborted) this.close();
  }
}

function refuse(socket: Socket): void {
  socket.destroy();
}

/** Settles only once the maker has gone, since until then it could accept a connection itself. */
function makeListeners(joinCommand: readonly string[], signal: AbortSignal): Promise<Server[]> {
  const [program, ...args] = [...joinCommand, process.execPath, "-e", MAKER_SCRIPT];
  const maker = spawn(program, args, {
    cwd: "/",
    env: {},
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    signal,
  });
  const timer = setTimeout(() => maker.kill("SIGKILL"), MAKER_TIMEOUT_MS);
  const listeners: Server[] = [];
  let complaint = "";

  maker.stderr?.on("data", (text: Buffer) => {
    complaint += text.toString();
  });
  maker.on("error", (error) => {
    complaint ||= describeError(error);
  });
  maker.on("message", (_, listener) => {
    if (!(listener instanceof Server)) return;
    // A failed accept costs one connection, and the listener goes on.
    listener.on("error", () => {}).on("connection", refuse);
    listeners.push(listener.unref());
    if (listeners.length === BATCH_SIZE) maker.send("done");
  });

  return new Promise((resolve, reject) => {
    maker.on("close", (code, killedBy) => {
      clearTimeout(timer);
      if (listeners.length === BATCH_SIZE) return resolve(listeners);
      for (const listener of listeners) listener.close();
      const cause = complaint.trim() || `${program} ended with ${killedBy ?? `status ${code}`}`;
      reject(new TiroError(`Cannot start the sandbox's network proxy: ${cause}. Run \`tiro doctor\`.`));
    });
  });
}
