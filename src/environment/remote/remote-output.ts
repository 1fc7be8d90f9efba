import { describeError } from "../../base/errors.ts";
import type { OutputFile, OutputStore } from "../environment.ts";
import type { Connected, Link } from "./link.ts";

// It travels back over the connection, ahead of the calls that follow.
const MAX_FILE_MIB = 16;

/** Long output is saved where the model's commands can read it: on the machine that runs them. */
export function remoteOutputStore(link: Link): OutputStore {
  let lastId = 0;
  return { newFile: () => new RemoteOutputFile(link.live?.server, ++lastId) };
}

class RemoteOutputFile implements OutputFile {
  readonly #server: Connected["server"] | undefined;
  readonly #file: number;
  #offeredBytes = 0;

  constructor(server: Connected["server"] | undefined, file: number) {
    this.#server = server;
    this.#file = file;
  }

  append(chunk: Buffer): void {
    const bytes = chunk.subarray(0, Math.max(MAX_FILE_MIB * 2 ** 20 - this.#offeredBytes, 0));
    this.#offeredBytes += chunk.length;
    if (bytes.length > 0) this.#server?.notify("appendOutput", { file: this.#file, bytes });
  }

  async describe(): Promise<string> {
    if (!this.#server) return "not saved (the connection was lost)";
    try {
      const place = await this.#server.call("describeOutput", { file: this.#file });
      const isWhole = this.#offeredBytes <= MAX_FILE_MIB * 2 ** 20;
      return isWhole ? place : `${place} (incomplete: only the first ${MAX_FILE_MIB} MiB are kept)`;
    } catch (error) {
      return `not saved (${describeError(error)})`;
    }
  }

  /** The server holds no file open. */
  close(): void {}
}
