import type { Assignment, HereDoc, Word, WordPart } from "unbash";

/**
 * Stands in a word for text that is known only when the command runs. No real argument can hold it, and it
 * survives a second parse, so `bash -c "touch $file"` still shows its `touch`.
 */
export const UNKNOWN = "\0";

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN);
}

/** The word as it is if its expansions are empty, as in `touch$nothing`. A lone expansion stays unknown. */
export function knownPart(word: string): string {
  return isKnown(word) ? word : word.replaceAll(UNKNOWN, "") || UNKNOWN;
}

/** The name that a program goes by, whatever its folder. Case is dropped, as macOS and Windows drop it. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return knownPart(name)
    .toLowerCase()
    .replace(/\.(exe|com|cmd|bat)$/, "");
}

/** A word without its quotes and escapes. Patterns and `~` stay as they are written. */
export function wordText(word: Word | Assignment): string {
  if (word.type === "Word") return word.parts ? partsText(word.parts) : word.value;
  return `${word.name}=${word.value.type === "Word" ? wordText(word.value) : UNKNOWN}`;
}

export function hereDocText({ body, delimiter, operator }: HereDoc): string {
  const unescaped = (): string => body.text.replace(/\\\n|\\([\\$`])/g, "$1");
  const written = delimiter?.quoted ? body.text : undefined;
  const text = written ?? (body.parts ? partsText(body.parts) : unescaped());
  return operator === "<<-" ? text.replace(/(^|\n)\t+/g, "$1") : text;
}

function partsText(parts: readonly WordPart[]): string {
  return parts.map(partText).join("");
}

function partText(part: WordPart): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
    case "Glob":
      return part.value;
    case "DoubleQuoted":
    case "LocaleString":
      return partsText(part.parts);
    case "BraceExpansion":
      return part.text;
    default:
      return UNKNOWN;
  }
}
