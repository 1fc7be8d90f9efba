/** Tiro's own prefix, and those of `cat -n`, `grep -n` and other agents. */
const ANY_PREFIX = /^\s*\d+[|\t:→] ?/;

export function numbered(line: string, number: number): string {
  return `${number}| ${line}`;
}

/** Whether each line has a prefix like a line number. */
export function looksNumbered(text: string): boolean {
  const lines = text.split("\n").filter((line) => line !== "");
  return lines.length > 0 && lines.every((line) => ANY_PREFIX.test(line));
}

/** Whether the text starts as `read_file` would show it from the line `first`, which is hardly ever meant. */
export function isNumberedFrom(text: string, first: number): boolean {
  return text.startsWith(numbered("", first)) && looksNumbered(text);
}

/** The line of each offset, from 1. The offsets must rise. */
export function lineNumbersAt(text: string, offsets: readonly number[]): number[] {
  let line = 1;
  let lineEnd = text.indexOf("\n");
  return offsets.map((offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = text.indexOf("\n", lineEnd + 1)) line++;
    return line;
  });
}
