// Text from a model, a file or a command must not be able to act on a terminal, or to pass for other text.

/** Control characters, and those that reorder or hide text. Tab and newline are left out. */
const DECEPTIVE =
  /[^\P{Cc}\t\n]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

function spelling(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  if (code < 0x80) return `\\x${hex.padStart(2, "0")}`;
  return code <= 0xffff ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}

/** Spells out each deceptive character, in the escapes that bash reads. */
export function spellOut(text: string): string {
  return text.replace(DECEPTIVE, spelling);
}

export function printable(text: string): string {
  return spellOut(text.replaceAll("\r\n", "\n"));
}

export function printableLine(text: string): string {
  return spellOut(text).replaceAll("\n", "\\n");
}
