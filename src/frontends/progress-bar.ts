import { printable } from "../base/printable.ts";
import type { DownloadDisplay } from "../protocol/requests.ts";

const BAR_WIDTH = 20;
const CLEAR_LINE = "\r\x1b[K";

type Screen = Pick<NodeJS.WriteStream, "isTTY" | "columns" | "write">;

/** Redraws one line on a terminal. A log gets a line for each tenth. */
export class ProgressBar implements DownloadDisplay {
  readonly #screen: Screen;
  #lastStep: string | undefined;
  #isLineOpen = false;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  say(text: string): void {
    this.end();
    this.#screen.write(`${printable(text)}\n`);
  }

  progress(label: string, doneBytes: number, totalBytes: number): void {
    const { isTTY, columns } = this.#screen;
    const share = totalBytes > 0 ? Math.min(doneBytes / totalBytes, 1) : 0;
    const step = `${label} ${Math.floor(share * (isTTY ? 1000 : 10))}`;
    if (step === this.#lastStep) return;
    this.#lastStep = step;

    const bar = "#".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "-");
    const percent = String(Math.floor(share * 100)).padStart(3);
    const line = `[${bar}] ${percent}% of ${Math.ceil(totalBytes / 1e6)} MB  ${printable(label).replace(/\s/g, " ")}`;
    // A line that wraps could not be redrawn.
    this.#screen.write(isTTY ? CLEAR_LINE + line.slice(0, (columns || 80) - 1) : `${line}\n`);
    this.#isLineOpen = isTTY;
    if (share === 1) this.end();
  }

  end(): void {
    if (this.#isLineOpen) this.#screen.write("\n");
    this.#isLineOpen = false;
  }
}
