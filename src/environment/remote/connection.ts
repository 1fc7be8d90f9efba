// One run of an environment's command, from the greeting until either side ends it.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { waitAtMost } from "../../base/async.ts";
import { describeError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import { VERSION } from "../../base/version.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import { UnreachableError } from "../environment.ts";
import { signalGroup } from "../local/janitor.ts";
import { GREETING_PATTERN, PROTOCOL } from "./greeting.ts";
import { CLIENT_METHODS, type ClientMethods, SERVER_METHODS, type ServerMethods } from "./methods.ts";
import { Peer, SILENCE_SECONDS } from "./peer.ts";
import { RemoteProcesses } from "./remote-processes.ts";

const GREETING_SECONDS = 60;
const MAX_BANNER_BYTES = 256 * 1024;
const LAST_WORDS_LENGTH = 500;
// Something that the command left in the background, as ssh does with a shared connection, can hold its streams.
const LAST_OUTPUT_MS = 200;
const FAREWELL_MS = 3000;
// Far more than the connections that its commands can have waiting for a ruling.
const MAX_OPEN_CALLS = 16_384;
const CHECK_COMMAND = "Check that its command starts `tiro exec-server` there, and asks for no password.";

export class Connection {
  readonly processes = new RemoteProcesses();
  /** Rejects if the connection ends before the server has greeted. */
  readonly greeted: Promise<Peer<ClientMethods, ServerMethods>>;
  readonly #id: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #exited: Promise<void>;
  readonly #onLost: (cause: string) => void;
  readonly #greetingTimer: NodeJS.Timeout;
  #greeting:
    | { resolve(peer: Peer<ClientMethods, ServerMethods>): void; reject(error: Error): void }
    | undefined;
  #peer: Peer<ClientMethods, ServerMethods> | undefined;
  #banner = Buffer.alloc(0);
  #lastWords = "";
  #ended: Promise<void> | undefined;

  constructor(
    id: string,
    { argv: [program = "", ...args], env, cwd }: Launch,
    onLost: (cause: string) => void,
  ) {
    this.#id = id;
    this.#onLost = onLost;
    this.greeted = new Promise((resolve, reject) => {
      this.#greeting = { resolve, reject };
    });
    // In a session of its own, Ctrl-C does not reach it, and it cannot draw on the user's terminal.
    this.#child = spawn(program, args, { env, cwd, detached: true });
    this.#exited = this.#watch(program);
    const tooSlow = (): void => this.#fail(`no greeting came within ${GREETING_SECONDS} seconds`);
    this.#greetingTimer = setTimeout(tooSlow, GREETING_SECONDS * 1000);
  }

  get isOpen(): boolean {
    return this.#ended === undefined;
  }

  /** Resolves once the command is gone. */
  close(): Promise<void> {
    return this.#end(new UnreachableError(`The connection to the environment "${this.#id}" was closed.`));
  }

  #watch(program: string): Promise<void> {
    const child = this.#child;
    // A write fails only once the command is gone, and its exit says more.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => (this.#peer ? this.#peer.receive(chunk) : this.#await(chunk)));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#lastWords = (this.#lastWords + text).slice(-LAST_WORDS_LENGTH);
    });
    const streamsClosed = new Promise((resolve) => child.on("close", resolve));
    const ending = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`${program} cannot be started: ${describeError(error)}`));
      child.on("exit", (code, signal) =>
        resolve(signal ? `${program} was ended by ${signal}` : `${program} exited with code ${code}`),
      );
    });
    return ending.then(async (cause) => {
      await waitAtMost(LAST_OUTPUT_MS, streamsClosed);
      this.#fail(cause);
    });
  }

  #await(chunk: Buffer): void {
    if (!this.isOpen) return;
    this.#banner = Buffer.concat([this.#banner, chunk]);
    const greeting = GREETING_PATTERN.exec(this.#banner.toString("latin1"));
    if (!greeting) {
      if (this.#banner.length > MAX_BANNER_BYTES) this.#fail("it prints a great deal, but no greeting");
      return;
    }
    const [whole, protocol, version] = greeting;
    if (Number(protocol) === PROTOCOL) this.#begin(this.#banner.subarray(greeting.index + whole.length));
    else {
      const message = `The environment "${this.#id}" runs Tiro ${version}, which speaks protocol ${protocol}; this is Tiro ${VERSION}, which speaks protocol ${PROTOCOL}. Install the same version on both.`;
      void this.#end(new UnreachableError(message));
    }
  }

  #begin(firstBytes: Buffer): void {
    clearTimeout(this.#greetingTimer);
    this.#peer = new Peer({
      own: CLIENT_METHODS,
      theirs: SERVER_METHODS,
      handlers: this.processes.handlers,
      output: this.#child.stdin,
      maxOpenCalls: MAX_OPEN_CALLS,
      onSilence: () => this.#fail(`it was silent for ${SILENCE_SECONDS} seconds`),
      // It may have been the reply to a call, which would then wait for ever.
      onFault: (problem) => this.#fail(`it sent what Tiro cannot read: ${problem}`),
    });
    this.#greeting?.resolve(this.#peer);
    this.#peer.receive(firstBytes);
  }

  #fail(event: string): void {
    if (!this.isOpen) return;
    const printed = this.#peer ? "" : this.#banner.subarray(-LAST_WORDS_LENGTH).toString();
    const words = this.#lastWords.trim() || printed.trim();
    const cause = printableLine(words ? `${event}; it said: ${words}` : event);
    const message = this.#peer
      ? `The connection to the environment "${this.#id}" was lost (${cause}). Its commands are ended. What was under way may or may not have taken effect, and was not repeated. The next call reconnects.`
      : `Cannot reach the environment "${this.#id}" (${cause}). ${CHECK_COMMAND}`;
    if (this.#peer) this.#onLost(cause);
    void this.#end(new UnreachableError(message));
  }

  #end(reason: UnreachableError): Promise<void> {
    this.#ended ??= this.#stopCommand();
    clearTimeout(this.#greetingTimer);
    this.#greeting?.reject(reason);
    this.#peer?.end(reason);
    this.processes.loseAll(reason.message);
    return this.#ended;
  }

  /** The end of its input tells the server to clean up and exit. */
  async #stopCommand(): Promise<void> {
    const { stdin, stdout, stderr, pid } = this.#child;
    stdin.end();
    await waitAtMost(this.#peer ? FAREWELL_MS : 0, this.#exited);
    if (pid !== undefined) signalGroup(pid, "SIGKILL");
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    await this.#exited;
  }
}
