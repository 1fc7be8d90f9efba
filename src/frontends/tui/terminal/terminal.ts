// Owns the terminal's modes, and gives them back however the process ends.
import { safeLine } from "../layout.ts";
import { type Key, KeyReader } from "./keys.ts";
import { Palette, type Theme } from "./palette.ts";
import { Screen } from "./screen.ts";

/** Marked pastes, reports of focus, keys such as Shift+Enter told apart, and the title saved. */
const MODES_ON = "\x1b[?2004h\x1b[?1004h\x1b[>1u\x1b[22;0t";
const MODES_OFF = "\x1b[?2004l\x1b[?1004l\x1b[<u\x1b[23;0t";
const ASK_BACKGROUND = "\x1b]11;?\x07";

export class Terminal {
  readonly palette = new Palette(process.env);
  readonly screen: Screen;
  /** Undefined until the terminal has said. */
  isFocused: boolean | undefined;
  readonly #onData: (chunk: string) => void;
  readonly #redraw: () => void;
  #isHeld = false;
  #title = "";

  constructor(onKey: (key: Key) => void, redraw: () => void) {
    const { palette } = this;
    const reader = new KeyReader({
      key: onKey,
      focus: (isFocused) => {
        this.isFocused = isFocused;
      },
      background: (colour) => {
        palette.background = colour;
      },
    });
    this.screen = new Screen(process.stdout, palette);
    this.#onData = (chunk) => reader.read(chunk);
    this.#redraw = redraw;
    process.stdout.on("resize", redraw);
    process.on("exit", () => this.release());
    // Reading fails once the terminal has gone. SIGHUP ends the run then.
    process.stdin.setEncoding("utf8").on("error", () => {});
    this.#hold();
    if (palette.hasShades) this.send(ASK_BACKGROUND);
  }

  get isHeld(): boolean {
    return this.#isHeld;
  }

  send(sequence: string): void {
    if (this.#isHeld) process.stdout.write(sequence);
  }

  setTitle(title: string): void {
    if (title !== this.#title) this.send(`\x1b]2;${safeLine(title)}\x07`);
    this.#title = title;
  }

  setTheme(colours: Theme): void {
    this.palette.theme = colours;
    this.screen.invalidate();
  }

  release(): void {
    if (!this.#isHeld) return;
    this.screen.release();
    this.send(MODES_OFF);
    this.#isHeld = false;
    this.#title = "";
    process.stdin.off("data", this.#onData).pause().setRawMode(false);
  }

  /** Lets another program use the terminal. */
  async lend<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    this.release();
    try {
      return await work();
    } finally {
      this.#hold();
      // The size may have changed, and only the program in front is told.
      if (process.platform !== "win32") process.kill(process.pid, "SIGWINCH");
      this.#redraw();
    }
  }

  /** Stops the whole job, as the terminal would, and returns when the shell lets it go on. */
  async suspend(): Promise<void> {
    if (process.platform !== "win32") await this.lend(() => process.kill(0, "SIGTSTP"));
  }

  #hold(): void {
    this.#isHeld = true;
    process.stdin.setRawMode(true).on("data", this.#onData).resume();
    this.send(MODES_ON);
  }
}
