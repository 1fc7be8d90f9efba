// Finished lines are printed once, into the terminal's own scrollback. Below them a few live lines are redrawn.
import { fit, widthOf } from "../layout.ts";
import { CURSOR } from "../style.ts";
import type { Palette } from "./palette.ts";

const BEGIN_FRAME = "\x1b[?2026h\x1b[?25l";
const END_FRAME = "\x1b[?2026l";
const SHOW_CURSOR = "\x1b[?25h";
const ERASE_LINE = "\x1b[2K";
/** In two steps, since tmux takes an erase from the top left corner for a request to save the screen. */
const ERASE_DOWN = `\x1b7${ERASE_LINE}\x1b[B\x1b[J\x1b8`;
const ENTER_FULL_SCREEN = "\x1b[?1049h\x1b[H";
const LEAVE_FULL_SCREEN = "\x1b[?1049l";

type Output = Pick<NodeJS.WriteStream, "write" | "columns" | "rows">;

interface Position {
  readonly row: number;
  readonly column: number;
}

export class Screen {
  readonly #output: Output;
  readonly #palette: Palette;
  #shown: readonly string[] = [];
  /** Counted from the first live line. */
  #cursor: Position = { row: 0, column: 0 };
  #drawnSize = "";
  #isFull = false;

  constructor(output: Output, palette: Palette) {
    this.#output = output;
    this.#palette = palette;
  }

  /** The last column stays empty, so no line can wrap by itself. */
  get width(): number {
    return Math.max(1, (this.#output.columns || 80) - 1);
  }

  get height(): number {
    return this.#output.rows || 24;
  }

  draw(finished: readonly string[], live: readonly string[]): void {
    let frame = this.#leaveFullScreen() + this.#goToTop();
    const before = this.#shown;
    for (const line of finished) frame += `${ERASE_LINE}${this.#palette.apply(line)}\r\n`;
    frame += this.#paint(
      this.#visible(live),
      finished.length > 0 ? [] : before,
      before.length - finished.length,
    );
    this.#output.write(BEGIN_FRAME + frame + END_FRAME);
  }

  /** Draws on the alternate screen, which leaves the scrollback as it is. */
  drawFull(lines: readonly string[]): void {
    const entry = this.#isFull ? "" : this.#eraseLive() + ENTER_FULL_SCREEN;
    this.#isFull = true;
    const before = this.#hasResized() ? [] : this.#shown;
    this.#output.write(
      `${BEGIN_FRAME}${entry}\x1b[H${this.#paint(this.#visible(lines), before, 0)}${END_FRAME}`,
    );
  }

  /** Removes the live lines, and leaves the cursor where the next program should print. */
  release(): void {
    this.#output.write(this.#leaveFullScreen() + this.#eraseLive() + SHOW_CURSOR);
  }

  /** Makes the next frame erase and redraw all live lines. */
  invalidate(): void {
    this.#drawnSize = "";
  }

  /** Empties what is in view. */
  clear(): void {
    this.release();
    this.#output.write("\x1b[2J\x1b[H");
  }

  #visible(lines: readonly string[]): readonly string[] {
    const cursorRow = lines.findIndex((line) => line.includes(CURSOR));
    const first = Math.max(0, Math.min(lines.length - this.height, cursorRow < 0 ? lines.length : cursorRow));
    return lines.slice(first, first + this.height);
  }

  /** Starts on the first live row. `staleRows` is how many rows from there may hold old text. */
  #paint(lines: readonly string[], before: readonly string[], staleRows: number): string {
    const shown = lines.map((line) => fit(line.replace(CURSOR, ""), this.width));
    const rows = shown.map((line, row) =>
      line === before[row] ? "" : ERASE_LINE + this.#palette.apply(line),
    );
    const erasesBelow = staleRows > shown.length;
    if (erasesBelow) rows.push("\x1b[J");

    const markedRow = lines.findIndex((line) => line.includes(CURSOR));
    const column = Math.min(this.width, widthOf(lines[markedRow]?.split(CURSOR)[0] ?? ""));
    this.#cursor = { row: Math.max(0, markedRow), column };
    this.#shown = shown;
    const move = `${up(rows.length - 1 - this.#cursor.row)}\x1b[${column + 1}G`;
    return rows.join("\r\n") + move + (markedRow < 0 ? "" : SHOW_CURSOR);
  }

  #goToTop(): string {
    return this.#hasResized() ? this.#eraseLive() : `${up(this.#cursor.row)}\r`;
  }

  /** A terminal that got narrower has wrapped the live lines, so they take more rows than were drawn. */
  #eraseLive(): string {
    const columns = this.width + 1;
    const above = this.#shown.slice(0, this.#cursor.row);
    const rows = above.reduce((sum, line) => sum + Math.max(1, Math.ceil(widthOf(line) / columns)), 0);
    const move = up(rows + Math.floor(this.#cursor.column / columns));
    this.#forget();
    return `${move}\r${ERASE_DOWN}`;
  }

  #leaveFullScreen(): string {
    if (!this.#isFull) return "";
    this.#isFull = false;
    this.#forget();
    return LEAVE_FULL_SCREEN;
  }

  #forget(): void {
    this.#shown = [];
    this.#cursor = { row: 0, column: 0 };
  }

  #hasResized(): boolean {
    const before = this.#drawnSize;
    this.#drawnSize = `${this.width} ${this.height}`;
    return before !== this.#drawnSize;
  }
}

function up(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : "";
}
