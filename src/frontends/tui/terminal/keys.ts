// Bytes from the terminal, as keys, pastes and reports.
import { decodePrintableKey, parseKey } from "@earendil-works/pi-tui/dist/keys.js";
import { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";

export interface Key {
  /** Such as `enter`, `ctrl+c`, `a` or `paste`; empty if it has none. */
  readonly name: string;
  /** What the terminal sent. */
  readonly data: string;
  /** What it types, if anything. */
  readonly text?: string;
  /** It came at once with other text, as a paste does where the terminal does not mark it. */
  readonly isInBurst?: boolean;
}

export interface InputListener {
  key(key: Key): void;
  focus(isFocused: boolean): void;
  /** Red, green and blue, from 0 to 255. */
  background(colour: readonly number[]): void;
}

export const MAX_PASTE_MIB = 4;
/** The name of the key that stands for a paste over the limit. */
export const OVERSIZED_PASTE = "oversizedPaste";

const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };
const ESCAPE_WAIT_MS = 25;
const PASTE_GAP_MS = 30;
const BACKGROUND_REPORT = /^.\]11;rgba?:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/;
const SEVERAL_CHARACTERS = /^\s*\P{Cc}\s*\P{Cc}/u;
const SEVERAL_LINES = /[^\r\n][\r\n]+[^\r\n]/;

export class KeyReader {
  readonly #buffer = new StdinBuffer({ escapeTimeout: ESCAPE_WAIT_MS });
  readonly #listener: InputListener;
  #isInBrackets = false;
  #pastedBytes = 0;
  /** The end of the last chunk, which may be the start of a paste's mark. */
  #tail = "";
  #isInBurst = false;
  #barePasteAt = Number.NEGATIVE_INFINITY;

  constructor(listener: InputListener) {
    this.#listener = listener;
    this.#buffer.on("data", (data) => this.#sequence(data));
    this.#buffer.on("paste", (text) => {
      this.#isInBrackets = false;
      this.#pastedBytes = 0;
      this.#paste(text);
    });
  }

  read(chunk: string): void {
    const joined = this.#tail + chunk;
    this.#tail = joined.slice(1 - PASTE.end.length);
    this.#isInBrackets ||= joined.includes(PASTE.start);
    if (this.#isInBrackets) this.#pastedBytes += Buffer.byteLength(chunk);
    if (this.#pastedBytes > MAX_PASTE_MIB * 2 ** 20) this.#skipPaste(joined);
    else this.#decode(chunk);
    this.#isInBrackets ||= joined.lastIndexOf(PASTE.start) > joined.lastIndexOf(PASTE.end);
  }

  /** Keeps none of it, and lets none of it be taken for keys. */
  #skipPaste(text: string): void {
    const end = text.indexOf(PASTE.end);
    if (end < 0) return;
    this.#buffer.clear();
    this.#isInBrackets = false;
    this.#pastedBytes = 0;
    this.#tail = "";
    this.#listener.key({ name: OVERSIZED_PASTE, data: "" });
    const rest = text.slice(end + PASTE.end.length);
    if (rest !== "") this.read(rest);
  }

  #decode(chunk: string): void {
    this.#isInBurst = SEVERAL_CHARACTERS.test(chunk);
    const isBarePaste = this.#isBarePaste(chunk);
    if (isBarePaste) this.#paste(chunk);
    else this.#buffer.process(chunk);
    this.#barePasteAt = isBarePaste ? performance.now() : Number.NEGATIVE_INFINITY;
  }

  /** Nobody types several lines at once. Where a terminal marks no paste, its first line must not be sent. */
  #isBarePaste(chunk: string): boolean {
    if (this.#isInBrackets || /[^\P{Cc}\t\r\n]/u.test(chunk)) return false;
    return SEVERAL_LINES.test(chunk) || performance.now() - this.#barePasteAt < PASTE_GAP_MS;
  }

  #paste(data: string): void {
    this.#listener.key({ name: "paste", data, text: data.replace(/\r\n?/g, "\n") });
  }

  #sequence(data: string): void {
    const background = BACKGROUND_REPORT.exec(data);
    if (background) this.#listener.background(background.slice(1).map((hex) => Number.parseInt(hex, 16)));
    else if (data === "\x1b[I" || data === "\x1b[O") this.#listener.focus(data === "\x1b[I");
    else if (data === "\x1b\x1b") for (const half of data) this.#sequence(half);
    else this.#listener.key({ ...keyOf(data), isInBurst: this.#isInBurst });
  }
}

function keyOf(data: string): Key {
  const text = data >= " " && data !== "\x7f" ? data : decodePrintableKey(data);
  return { name: data === "\n" ? "ctrl+j" : (parseKey(data) ?? ""), data, text };
}

/** Wherever something can be left, both keys leave it. */
export function isCancel({ name }: Key): boolean {
  return name === "escape" || name === "ctrl+c";
}
