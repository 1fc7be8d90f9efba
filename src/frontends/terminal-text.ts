import { printable } from "../base/printable.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR_CODE = /\x1b\[[0-9;]*m/g;
const COLOURS = { plain: "", bold: "1", dim: "2", red: "31", green: "32", yellow: "33", cyan: "36" };

export type Colour = keyof typeof COLOURS;

/** Colours text that is already printable. */
export type Paint = (colour: Colour, text: string) => string;

/** `choice` is the value of `--color`. */
export function painterFor(stream: NodeJS.WriteStream, choice = "auto"): Paint {
  const terminalHasColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const usesColour = choice === "auto" ? terminalHasColour : choice === "always";
  return (colour, text) => (usesColour && COLOURS[colour] ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text);
}

/** A command's output made printable: without its colours, and with only the last state of a redrawn line. */
export function printableOutput(text: string): string {
  const lines = text.replace(COLOUR_CODE, "").split("\n");
  return printable(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}

export function printWarning(message: string): void {
  process.stderr.write(`warning: ${printable(message)}\n`);
}

export function printableJson(value: object, indent?: number): string {
  // Some line readers split at the last two, and terminals act on the C1 controls; JSON leaves them all raw.
  return JSON.stringify(value, undefined, indent).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Prints one JSON value as a line of stdout. */
export function printJsonLine(value: object): void {
  process.stdout.write(`${printableJson(value)}\n`);
}
