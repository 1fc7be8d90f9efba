import { StringDecoder } from "node:string_decoder";
import { estimateTokens } from "../../base/text.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import type { OutputFile, OutputStore } from "../../environment/environment.ts";
import { HeadTailBuffer, KEPT_BYTES } from "./head-tail-buffer.ts";

export interface Excerpt {
  readonly text: string;
  readonly originalTokens: number;
  readonly wasCut: boolean;
}

/** One command's output, in bounded memory. All of it goes to a file as soon as any would be lost to the model. */
export class CommandOutput {
  readonly #saved: OutputStore;
  readonly #whole = new HeadTailBuffer();
  readonly #decoder = new StringDecoder();
  #unread = new HeadTailBuffer();
  #file: OutputFile | undefined;
  #hasEnded = false;

  constructor(saved: OutputStore) {
    this.#saved = saved;
  }

  get totalBytes(): number {
    return this.#whole.totalBytes;
  }

  append(chunk: Buffer): void {
    if (this.#whole.totalBytes + chunk.length > KEPT_BYTES) this.#save();
    this.#file?.append(chunk);
    this.#whole.append(chunk);
    this.#unread.append(chunk);
  }

  end(): void {
    this.#hasEnded = true;
    this.#file?.close();
  }

  /** Everything so far, for display. */
  text(): string {
    return this.#whole.bytes(`\n... ${this.#whole.omittedBytes} bytes omitted ...\n`).toString();
  }

  /** What the model has not seen yet, cut to `tokenLimit`. */
  async takeUnread(tokenLimit: number): Promise<Excerpt> {
    const unread = this.#unread;
    this.#unread = new HeadTailBuffer();
    const text = this.#decoder.write(unread.bytes()) + (this.#hasEnded ? this.#decoder.end() : "");
    const originalTokens = estimateTokens(unread.totalBytes);
    const kept = truncateMiddle(text, tokenLimit, unread.omittedBytes);
    if (kept === text) return { text, originalTokens, wasCut: false };

    const lines = [
      `Warning: truncated output (original token count: ${originalTokens})`,
      unread.omittedBytes > 0
        ? `... ${unread.omittedBytes} bytes omitted ...`
        : `Total output lines: ${countLines(text)}`,
      "",
      kept.replace(/\n$/, ""),
      `Full output: ${await this.#save().describe()}\n`,
    ];
    return { text: lines.join("\n"), originalTokens, wasCut: true };
  }

  #save(): OutputFile {
    if (!this.#file) {
      this.#file = this.#saved.newFile();
      this.#file.append(this.#whole.bytes());
      if (this.#hasEnded) this.#file.close();
    }
    return this.#file;
  }
}

/** A whole text, cut and saved as a command's output is. */
export function excerptOf(text: string, tokenLimit: number, saved: OutputStore): Promise<Excerpt> {
  const output = new CommandOutput(saved);
  output.append(Buffer.from(text));
  output.end();
  return output.takeUnread(tokenLimit);
}

function countLines(text: string): number {
  return text.replace(/\n$/, "").split("\n").length;
}
