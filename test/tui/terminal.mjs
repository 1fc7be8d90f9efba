// A program on a real PTY, with a headless terminal to show what a person would see.
import pty from "@lydell/node-pty";
import headless from "@xterm/headless";

export const KEYS = {
  enter: "\r",
  tab: "\t",
  esc: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  altUp: "\x1b[1;3A",
  pageDown: "\x1b[6~",
  backspace: "\x7f",
};

export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) - 96);
export const pasted = (text) => `\x1b[200~${text}\x1b[201~`;

/** Only ends a wait that would hang, in time to show the screen. */
const PATIENCE_MS = 45_000;
const BACKGROUND = "rgb:1616/1818/1d1d";

export class TerminalRun {
  /** All that the program has written. */
  output = "";
  #listeners = new Set();
  #isInFrame = false;

  /** Starts `program`, by default the world's agent. */
  constructor(
    world,
    args = [],
    { columns = 80, rows = 30, env = {}, program = world.agent, background = BACKGROUND } = {},
  ) {
    this.terminal = new headless.Terminal({ cols: columns, rows, scrollback: 5000, allowProposedApi: true });
    this.startedAt = performance.now();
    this.child = pty.spawn(program, args, {
      name: "xterm-256color",
      cols: columns,
      rows,
      cwd: world.cwd,
      env: { ...world.env, COLORTERM: "truecolor", ...env },
    });
    let hasExited = false;
    this.exited = new Promise((done) =>
      this.child.onExit(({ exitCode }) => {
        hasExited = true;
        this.terminal.write("", () => done(exitCode));
      }),
    );
    world.defer(() => hasExited || this.child.kill("SIGKILL"));
    this.child.onData((data) => this.#show(data));
    this.terminal.onData((reply) => this.child.write(reply));
    this.terminal.parser.registerOscHandler(11, () => {
      this.child.write(`\x1b]11;${background}\x07`);
      return true;
    });
  }

  /** What is in view. */
  get screen() {
    return this.#lines(this.terminal.buffer.active.baseY);
  }

  /** The scrollback too. */
  get text() {
    return this.#lines(0);
  }

  type(...keys) {
    for (const key of keys) this.child.write(key);
  }

  /** Types a line, sees it in the composer, and presses `key`. */
  async enter(line, key = KEYS.enter) {
    this.type(line);
    await this.sees(
      new RegExp(
        `─\n› .*${line
          .slice(-20)
          .trim()
          .replace(/[^\w\s]/g, "\\$&")}`,
      ),
    );
    this.type(key);
  }

  /** Waits until the screen shows each of these texts or patterns. */
  sees(...wanted) {
    const has = (screen, each) => (typeof each === "string" ? screen.includes(each) : each.test(screen));
    return this.until(() => wanted.every((each) => has(this.screen, each)), wanted.join(" and "));
  }

  lacks(unwanted) {
    return this.until(() => !this.screen.includes(unwanted), `no ${unwanted}`);
  }

  until(condition, what = String(condition)) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`Waited in vain for ${what}:\n${this.screen}`)),
        PATIENCE_MS,
      ).unref();
      const check = () => {
        if (this.#isInFrame || !condition()) return;
        clearTimeout(timer);
        this.#listeners.delete(check);
        resolve();
      };
      this.#listeners.add(check);
      check();
    });
  }

  resize(columns, rows) {
    this.terminal.resize(columns, rows);
    this.child.resize(columns, rows);
  }

  #show(data) {
    this.output += data;
    this.terminal.write(data, () => {
      // Like a terminal with synchronised output, it shows no half-drawn frame.
      this.#isInFrame = this.terminal.modes.synchronizedOutputMode;
      for (const check of this.#listeners) check();
    });
  }

  #lines(first) {
    const buffer = this.terminal.buffer.active;
    const rows = Array.from({ length: buffer.length - first }, (_, row) => buffer.getLine(first + row));
    return rows
      .map((row) => row.translateToString(true).trimEnd())
      .join("\n")
      .trimEnd();
  }
}
