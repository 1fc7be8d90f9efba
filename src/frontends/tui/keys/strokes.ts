// A stroke is one key with its modifiers, in one spelling: `ctrl-alt-shift-page-up`. A chord is two, with a space.
import type { Key } from "../terminal/keys.ts";

const MODIFIERS = ["ctrl", "alt", "shift", "super"];
const MODIFIER = /^(ctrl|control|alt|option|meta|shift|super|cmd|command)[-+](?=.)/;
const NAMED =
  /^(enter|tab|esc|space|backspace|delete|insert|home|end|up|down|left|right|page-(up|down)|f([1-9]|1[0-2]))$/;
const OTHER_NAMES = new Map([
  ["control", "ctrl"],
  ["option", "alt"],
  ["meta", "alt"],
  ["cmd", "super"],
  ["command", "super"],
  ["escape", "esc"],
  ["return", "enter"],
  ["del", "delete"],
  ["spacebar", "space"],
  ["minus", "-"],
  ["pageup", "page-up"],
  ["pgup", "page-up"],
  ["pagedown", "page-down"],
  ["pgdn", "page-down"],
]);
/** Most terminals send one byte for all of these. */
const SHARED_BYTES = new Map([
  ["\x1f", ["ctrl-/", "ctrl--", "ctrl-_"]],
  ["\b", ["ctrl-h"]],
]);
const ARROWS: Readonly<Record<string, string>> = { up: "↑", down: "↓", left: "←", right: "→" };

/** Undefined if it names no key. */
export function parseStroke(written: string): string | undefined {
  const held = new Set<string>();
  let rest = written.toLowerCase();
  for (let match = MODIFIER.exec(rest); match; match = MODIFIER.exec(rest)) {
    const [whole, name = ""] = match;
    held.add(OTHER_NAMES.get(name) ?? name);
    rest = rest.slice(whole.length);
  }
  const key = OTHER_NAMES.get(rest) ?? rest;
  if (!NAMED.test(key) && !/^[!-~]$/.test(key)) return undefined;
  // Whether a sign needs Shift depends on the keyboard.
  if (held.size === 1 && /^[^a-z]$/.test(key)) held.delete("shift");
  return [...MODIFIERS.filter((name) => held.has(name)), key].join("-");
}

/** What a key may have been, the likeliest first. */
export function strokesOf({ name, data, text }: Key): string[] {
  if (name === "paste") return [];
  const altCharacter = data.length === 2 && data.startsWith("\x1b") ? data.slice(1) : undefined;
  const spellings = [
    ...(SHARED_BYTES.get(data) ?? []),
    altCharacter ? `alt-${shifted(altCharacter)}` : "",
    text === undefined || text === " " ? name : shifted(text),
  ];
  return [...new Set(spellings.flatMap((spelling) => parseStroke(spelling) ?? []))];
}

function shifted(character: string): string {
  return /^[A-Z]$/.test(character) ? `shift-${character}` : character;
}

/** Whether pressing it would otherwise type a character. */
export function isTyping(stroke: string): boolean {
  return /^(shift-)?(.|space)$/.test(stroke);
}

/** A stroke or a chord, as hints show it. */
export function shownKeys(keys: string): string {
  const shown = (stroke: string): string =>
    stroke
      .replace(/^shift-([a-z])$/, (_all, letter: string) => letter.toUpperCase())
      .replace(/(?<=ctrl|alt|shift|super)-/g, "+")
      .replace(/(?<=^|\+)(up|down|left|right)$/, (name) => ARROWS[name] ?? name);
  return keys.split(" ").map(shown).join(" ");
}
