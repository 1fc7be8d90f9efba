// Follows what is typed into a terminal, since a line can be spread over any number of calls.

const ENDS_LINE = ["\n", "\r"];
const CLEARS_LINE = ["\x03", "\x15"];
const ERASES_LAST = ["\b", "\x7f"];
const COMMENT = /(^|[\s;&|()])#/;

export interface Typed {
  /** The lines that these keys send to the program, each with its line end. */
  readonly lines: string;
  /** What the next keys will add to. */
  readonly unfinished: string;
}

/** Knows only the keys that every terminal has. Completion, history and cursor keys are the program's own. */
export function afterTyping(unfinished: string, chars: string): Typed {
  let lines = "";
  let line = [...unfinished];
  for (const key of chars) {
    if (CLEARS_LINE.includes(key)) line = [];
    else if (ERASES_LAST.includes(key)) line.pop();
    else if (!ENDS_LINE.includes(key)) line.push(key);
    else if (isContinued(line)) line.pop();
    else lines += `${line.splice(0).join("")}\n`;
  }
  return { lines, unfinished: line.join("") };
}

/** A shell joins the next line to one that ends in a backslash, unless that is escaped or in a comment. */
function isContinued(line: readonly string[]): boolean {
  const backslashes = line.length - 1 - line.findLastIndex((key) => key !== "\\");
  return backslashes % 2 === 1 && !COMMENT.test(line.join(""));
}
