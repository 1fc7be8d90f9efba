// A thread's items on their way to the scrollback: live while they run, and printed once when they end.
import type { Item } from "../../../protocol/items.ts";
import { dim } from "../style.ts";
import type { Ui } from "../ui.ts";
import { ALL_RENDERED, type Cell, divider, type View, warning } from "./cell.ts";
import { indented, itemLines, lookAt, lookLines } from "./items.ts";
import { MarkdownStream } from "./markdown.ts";
import { rawLines } from "./raw.ts";
import { type ReasoningShown, type Running, shownPart, soFar } from "./running.ts";

const LIVE_OUTPUT_LENGTH = 4000;
const REPRINTED_CELLS = 60;
const MAX_GROUPED = 30;
const MAX_WARNINGS = 200;

export class Transcript {
  cwd = "";
  reasoning: ReasoningShown = "summary";
  rendering = ALL_RENDERED;
  /** Text is printed for copying. An answer then waits for its end. */
  isRaw = false;
  /** Those of this run, in all its threads. */
  readonly warnings = new Set<string>();
  readonly #ui: Ui;
  #cells: Cell[] = [];
  readonly #running = new Map<string, Running>();
  /** Reads that later ones may still join. */
  #looks: Item[] = [];
  #isQuiet = false;

  constructor(ui: Ui) {
    this.#ui = ui;
  }

  get backgroundCount(): number {
    return [...this.#running.values()].filter(({ isInBackground }) => isInBackground).length;
  }

  get hasCommandInForeground(): boolean {
    return [...this.#running.values()].some(
      ({ item, isInBackground }) => item.type === "commandExecution" && !item.source && !isInBackground,
    );
  }

  add(cell: Cell): void {
    this.#closeGroup();
    this.#keep(cell);
  }

  /** Shows a warning, unless it has been shown in this run. */
  warn(text: string): void {
    if (!this.warnings.has(text)) this.add(warning(text));
    this.noteWarning(text);
  }

  noteWarning(text: string): void {
    if (this.warnings.size < MAX_WARNINGS) this.warnings.add(text);
  }

  start(item: Item): void {
    const isStreamed = item.type === "agentMessage" && !this.isRaw;
    const message = isStreamed
      ? { stream: new MarkdownStream(this.rendering), hasPrinted: false }
      : undefined;
    this.#running.set(item.id, { item, text: "", isInBackground: false, message });
  }

  extend(itemId: string, delta: string): void {
    const running = this.#running.get(itemId);
    if (!running) return;
    running.text += delta;
    if (running.message)
      this.#printMessage(running.message, running.message.stream.push(delta, this.#ui.width - 2));
    else running.text = running.text.slice(-LIVE_OUTPUT_LENGTH);
  }

  complete(item: Item): void {
    const running = this.#running.get(item.id);
    this.#running.delete(item.id);
    if (item.type === "agentMessage" && running?.message && item.text.startsWith(running.text)) {
      const { stream } = running.message;
      const width = this.#ui.width - 2;
      this.#printMessage(
        running.message,
        stream.push(item.text.slice(running.text.length), width).concat(stream.end(width)),
      );
      this.#cells.push(this.#cellOf(item));
    } else if (lookAt(item, this.cwd)) {
      if (this.#looks.push(item) >= MAX_GROUPED) this.#closeGroup();
    } else {
      const shown = shownPart(item, this.reasoning);
      if (shown) this.add(this.#cellOf(shown));
    }
  }

  sendToBackground(itemIds: readonly string[]): void {
    for (const [id, running] of this.#running) running.isInBackground ||= itemIds.includes(id);
  }

  endTurn(): void {
    this.#closeGroup();
    for (const running of this.#running.values()) running.isInBackground = true;
  }

  /** Starts over with what `fill` adds, and prints only the end of that. */
  replace(heading: string | undefined, fill: () => void): void {
    this.#cells = [];
    this.#looks = [];
    this.#running.clear();
    this.#isQuiet = true;
    fill();
    this.#closeGroup();
    this.#isQuiet = false;
    this.reprint(heading);
  }

  reprint(heading?: string): void {
    if (heading) this.#print(divider(heading));
    const earlier = this.#cells.length - REPRINTED_CELLS;
    if (earlier > 0) this.#print(() => [dim(`  … ${earlier} earlier entries (ctrl+t)`)]);
    for (const cell of this.#cells.slice(-REPRINTED_CELLS)) this.#print(cell);
  }

  /** A dialog shows the running item itself, so with one open only finished reads are listed. */
  liveLines(width: number, hasDialog: boolean): string[] {
    const view = this.#view(width, false);
    const running = [...this.#running.values()].filter(({ isInBackground }) => !isInBackground && !hasDialog);
    const looks = this.#looks.length > 0 ? spaced(lookLines(this.#looks, view)) : [];
    return [...looks, ...running.flatMap((each) => this.#runningLines(each, view))];
  }

  fullLines(width: number): string[] {
    const view = this.#view(width, true);
    const running = [...this.#running.values()].map(soFar);
    const open = [...this.#looks, ...running].flatMap((item) => spaced(itemLines(item, view)));
    return this.#cells.flatMap((cell) => spaced(cell(view))).concat(open);
  }

  #view(width: number, isFull: boolean): View {
    return { width, cwd: this.cwd, isFull, rendering: this.rendering };
  }

  #cellOf(item: Item): Cell {
    return (view) => {
      const raw = this.isRaw && !view.isFull ? rawLines(item, view) : undefined;
      return raw ?? itemLines(item, view);
    };
  }

  #runningLines(running: Running, view: View): string[] {
    const { item, message } = running;
    if (message) {
      const lines = indented(message.stream.preview(view.width - 2));
      return message.hasPrinted ? lines : spaced(lines);
    }
    const shown = item.type !== "userMessage" && shownPart(soFar(running), this.reasoning);
    return shown ? spaced(itemLines(shown, view)) : [];
  }

  #printMessage(message: NonNullable<Running["message"]>, lines: readonly string[]): void {
    if (lines.length === 0) return;
    this.#closeGroup();
    this.#ui.print(message.hasPrinted ? indented(lines) : spaced(indented(lines)));
    message.hasPrinted = true;
  }

  #closeGroup(): void {
    const looks = this.#looks.splice(0);
    if (looks.length === 0) return;
    this.#keep((view) =>
      view.isFull ? looks.flatMap((item) => itemLines(item, view)) : lookLines(looks, view),
    );
  }

  #keep(cell: Cell): void {
    this.#cells.push(cell);
    if (!this.#isQuiet) this.#print(cell);
  }

  #print(cell: Cell): void {
    // A line that the terminal wraps would not erase all that it covers.
    if (this.isRaw) this.#ui.terminal.screen.invalidate();
    this.#ui.print(spaced(cell(this.#view(this.#ui.width, false))));
  }
}

function spaced(lines: string[]): string[] {
  return lines.length > 0 ? [""].concat(lines) : lines;
}
