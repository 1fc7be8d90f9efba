// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job

const COLOUR_CODE = /\x1b\[[0-9;]*m/g;
const CONTROL_OR_BIDI = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Makes text from a model, a file or a command safe for a terminal: control characters are spelt out. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROL_OR_BIDI, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(2, "0");
    return code.length === 2 ? `\\x${code}` : `\\u${code}`;
  });
}

/** Like `printable`, but drops colours, and shows only the last state of a line that was redrawn. */
export function printableOutput(text: string): string {
  const lines = text.replace(COLOUR_CODE, "").split("\n");
  return printable(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}

export function printWarning(message: string): void {
  process.stderr.write(`warning: ${printable(message)}\n`);
}
