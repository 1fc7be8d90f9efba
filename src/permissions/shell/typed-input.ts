// Follows what is typed into a terminal, since a line or a command can be spread over any number of calls.
import { awaitsMore } from "./parse-script.ts";

const CTRL_C = "\x03";
const CTRL_U = "\x15";
const ENDS_LINE = ["\n", "\r"];
const ERASES_LAST = ["\b", "\x7f"];
/** Ctrl+D, Ctrl+Z and Ctrl+\. */
const HARMLESS_ON_EMPTY_LINE = ["\x04", "\x1a", "\x1c"];
const CONTROL_KEY = /\p{Cc}/u;
const RECALLS_HISTORY = /^\^|![^\s=("']/;
/** A terminal drops the rest of a longer line. */
const MAX_LINE_BYTES = 4095;
const MAX_OPEN_COMMANDS = 8;
/** An unfinished command is read again at each of its lines. */
const REREAD_ALLOWANCE = 1_000_000;

const EDITED = "it edits the line with keys whose effect is up to the program";
const RECALLED = "a shell may fill in a part of it from its history";
const TOO_LONG = "it is too long to follow";

/** What earlier input has left unfinished. */
export interface Typing {
  /** What the next keys will add to. */
  readonly line: string;
  /** The program may have made something else of that line. */
  readonly isEdited: boolean;
  /** The unfinished commands that a shell may be in the middle of, depending on which lines it has read. */
  readonly open: readonly string[];
}

export interface Typed {
  /** Each way in which a shell may read the lines that the keys send. */
  readonly scripts: readonly string[];
  /** Why those may not be what the program gets, if that is so. */
  readonly doubt: string | undefined;
  readonly left: Typing;
}

const NOTHING_TYPED: Typing = { line: "", isEdited: false, open: [] };

export function afterTyping(before: Typing = NOTHING_TYPED, chars: string): Typed {
  const scripts = new Set<string>();
  let doubt: string | undefined;
  let left = before;
  // At Ctrl+C a shell drops the command that it is in the middle of.
  for (const [index, keys] of chars.split(CTRL_C).entries()) {
    const typed = afterKeys(index === 0 ? left : { ...NOTHING_TYPED, isEdited: left.isEdited }, keys);
    for (const script of typed.scripts) scripts.add(script);
    doubt ??= typed.doubt;
    left = typed.left;
  }
  return { scripts: [...scripts], doubt, left };
}

function afterKeys(before: Typing, chars: string): Typed {
  const { lines, doubt, ...unfinished } = splitLines(before, chars);
  if (lines.length === 0) return { scripts: [], doubt, left: { ...unfinished, open: before.open } };

  // The earlier lines may have gone to another program, so these are also read by themselves.
  const readings = ["", ...before.open].map((open) => readLines(open, lines));
  const open = [...new Set(readings.map((reading) => reading?.open ?? ""))].filter(Boolean);
  const isLost = readings.includes(undefined) || open.length > MAX_OPEN_COMMANDS;
  const whole = ["", ...before.open].map((start) => start + lines.join(""));
  return {
    scripts: [...whole, ...readings.flatMap((reading) => reading?.commands ?? [])],
    doubt: doubt ?? (isLost ? TOO_LONG : undefined),
    left: { ...unfinished, open: isLost ? [] : open },
  };
}

/** Knows only the keys that every terminal has. Even the erasing ones differ, so they give no more than a guess. */
function splitLines(
  before: Typing,
  chars: string,
): Omit<Typing, "open"> & Pick<Typed, "doubt"> & { lines: string[] } {
  const lines: string[] = [];
  let line = [...before.line];
  let { isEdited } = before;
  let doubt: string | undefined;
  for (const key of chars) {
    const isHarmless = line.length === 0 && HARMLESS_ON_EMPTY_LINE.includes(key);
    isEdited ||= CONTROL_KEY.test(key) && !isHarmless && key !== CTRL_U && !ENDS_LINE.includes(key);
    // At once, since some keys run a command with no line end.
    if (isEdited) doubt = EDITED;

    if (ENDS_LINE.includes(key)) {
      const text = line.splice(0).join("");
      lines.push(`${text}\n`);
      doubt ??= doubtAbout(text);
      isEdited = false;
    } else if (key === CTRL_U) line = [];
    else if (ERASES_LAST.includes(key)) line.pop();
    else if (!isHarmless) line.push(key);
  }
  return { lines, doubt, line: line.join(""), isEdited };
}

function doubtAbout(line: string): string | undefined {
  if (Buffer.byteLength(line) > MAX_LINE_BYTES) return TOO_LONG;
  return RECALLS_HISTORY.test(line) ? RECALLED : undefined;
}

/** Groups lines into commands as a shell does. Undefined when that is too much work. */
function readLines(
  start: string,
  lines: readonly string[],
): { commands: string[]; open: string } | undefined {
  const commands: string[] = [];
  let open = start;
  let allowance = REREAD_ALLOWANCE;
  for (const line of lines) {
    allowance -= open.length;
    if (allowance < 0) return undefined;
    open += line;
    if (awaitsMore(open)) continue;
    commands.push(open);
    open = "";
  }
  return { commands: open ? [...commands, open] : commands, open };
}
