import { fail } from "./errors.ts";
import { format } from "./format.ts";
import type { Arguments, Method } from "./native.ts";
import { clampedOffset } from "./subscripts.ts";
import { asInteger, asString, type Call, itemsOf, list, Sequence, tuple, type Value } from "./values.ts";

type Side = "start" | "end";

const SEARCH = "needle start? end?";

export const STRING_METHODS: ReadonlyMap<string, Method<string>> = new Map<string, Method<string>>([
  ["capitalize", ["", capitalized]],
  ["codepoints", ["", (text) => list(Array.from(text, (letter) => BigInt(letter.codePointAt(0) ?? 0)))]],
  ["count", [SEARCH, count]],
  ["elems", ["", (text) => list([...text])]],
  ["endswith", ["suffix start? end?", (text, args) => hasAffix(text, args, "end")]],
  ["find", [SEARCH, (text, args) => find(text, args, "start")]],
  ["format", ["...", (text, _, call) => format(text, call)]],
  ["index", [SEARCH, (text, args) => found(find(text, args, "start"))]],
  ["isalnum", ["", (text) => /^[\p{L}\p{N}]+$/u.test(text)]],
  ["isalpha", ["", (text) => /^\p{L}+$/u.test(text)]],
  ["isdigit", ["", (text) => /^\p{N}+$/u.test(text)]],
  ["islower", ["", (text) => /\p{Ll}/u.test(text) && !/\p{Lu}/u.test(text)]],
  ["isspace", ["", (text) => /^\s+$/.test(text)]],
  ["istitle", ["", (text) => /\p{Lu}/u.test(text) && titled(text) === text]],
  ["isupper", ["", (text) => /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text)]],
  ["join", ["items", (text, [items], call) => join(itemsOf(items, call.budget), text, call)]],
  ["lower", ["", (text) => text.toLowerCase()]],
  ["lstrip", ["characters?", (text, args) => strip(text, args, ["start"])]],
  ["partition", ["separator", (text, args) => partition(text, args, "start")]],
  ["removeprefix", ["prefix", (text, args) => removeAffix(text, args, "start")]],
  ["removesuffix", ["suffix", (text, args) => removeAffix(text, args, "end")]],
  ["replace", ["old new count?", replace]],
  ["rfind", [SEARCH, (text, args) => find(text, args, "end")]],
  ["rindex", [SEARCH, (text, args) => found(find(text, args, "end"))]],
  ["rpartition", ["separator", (text, args) => partition(text, args, "end")]],
  ["rsplit", ["separator? maxsplit?", (text, args) => list(splitFromEnd(text, args))]],
  ["rstrip", ["characters?", (text, args) => strip(text, args, ["end"])]],
  ["split", ["separator? maxsplit?", (text, args) => list(split(text, args))]],
  ["splitlines", ["keepends?", splitLines]],
  ["startswith", ["prefix start? end?", (text, args) => hasAffix(text, args, "start")]],
  ["strip", ["characters?", (text, args) => strip(text, args, ["start", "end"])]],
  ["title", ["", titled]],
  ["upper", ["", (text) => text.toUpperCase()]],
]);

function capitalized(text: string): string {
  return text.toLowerCase().replace(/^./su, (first) => first.toUpperCase());
}

function titled(text: string): string {
  return text.replace(/\p{L}+/gu, capitalized);
}

/** The part of the text between two optional bounds, and how many code points precede it. */
function within(text: string, [, start, end]: Arguments): { part: string; offset: number } {
  const letters = [...text];
  const offset = clampedOffset(start, letters.length, 0);
  return { part: letters.slice(offset, clampedOffset(end, letters.length, letters.length)).join(""), offset };
}

function find(text: string, args: Arguments, side: Side): bigint {
  const { part, offset } = within(text, args);
  const index = indexFrom(side, part, asString(args[0], "what is looked for"));
  return index < 0 ? -1n : BigInt(offset + [...part.slice(0, index)].length);
}

/** `lastIndexOf` can take quadratic time, so a search from the end goes through the reversed text. */
function indexFrom(side: Side, text: string, needle: string): number {
  if (side === "start") return text.indexOf(needle);
  const index = reversed(text).indexOf(reversed(needle));
  return index < 0 ? -1 : text.length - needle.length - index;
}

function reversed(text: string): string {
  return text.split("").reverse().join("");
}

function found(index: bigint): bigint {
  return index < 0n ? fail("the string does not contain that") : index;
}

function pieces(text: string, separator: string): string[] {
  return separator === "" ? ["", ...text, ""] : text.split(separator);
}

function count(text: string, args: Arguments): bigint {
  return BigInt(pieces(within(text, args).part, asString(args[0], "what is counted")).length - 1);
}

function hasAffix(text: string, args: Arguments, side: Side): boolean {
  const [affix] = args;
  const { part } = within(text, args);
  const choices = affix instanceof Sequence && affix.type === "tuple" ? affix.items : [affix];
  return choices
    .map((choice) => asString(choice, "a prefix or suffix"))
    .some((choice) => (side === "start" ? part.startsWith(choice) : part.endsWith(choice)));
}

function removeAffix(text: string, [value]: Arguments, side: Side): string {
  const affix = asString(value, "a prefix or suffix");
  if (!hasAffix(text, [affix], side)) return text;
  return side === "start" ? text.slice(affix.length) : text.slice(0, text.length - affix.length);
}

function join(items: readonly Value[], separator: string, { budget }: Call): string {
  const strings = items.map((item) => asString(item, "what is joined"));
  budget.allocate(strings.reduce((length, item) => length + item.length + separator.length, 0));
  return strings.join(separator);
}

function replace(text: string, [oldValue, newValue, limit]: Arguments, call: Call): string {
  const old = asString(oldValue, "what is replaced");
  const times = limit === undefined ? Number.POSITIVE_INFINITY : asInteger(limit, "the count");
  if (times < 0) fail("the count cannot be negative");
  return join(firstPieces(text, old, times), asString(newValue, "the replacement"), call);
}

/** Splits at the first `times` separators only. */
function firstPieces(text: string, separator: string, times: number): string[] {
  const all = pieces(text, separator);
  return times < all.length ? [...all.slice(0, times), all.slice(times).join(separator)] : all;
}

function split(text: string, [separator = null, maxsplit]: Arguments): string[] {
  const limit = asInteger(maxsplit ?? -1n, "maxsplit");
  const times = limit < 0 ? Number.POSITIVE_INFINITY : limit;
  if (separator !== null) return firstPieces(text, asString(separator, "the separator"), times);
  const words = [...text.matchAll(/\S+/g)];
  const leading = words.slice(0, times).map(([word]) => word);
  return times < words.length ? [...leading, text.slice(words[times]?.index)] : leading;
}

function splitFromEnd(text: string, [separator, maxsplit]: Arguments): string[] {
  const mirrored = typeof separator === "string" ? reversed(separator) : separator;
  return split(reversed(text), [mirrored, maxsplit]).map(reversed).reverse();
}

function splitLines(text: string, [keepsEnds]: Arguments): Value {
  const lines = text.match(/[^\r\n]*(\r\n|\r|\n)|[^\r\n]+/gy) ?? [];
  return list(lines.map((line) => (keepsEnds === true ? line : line.replace(/[\r\n]/g, ""))));
}

function partition(text: string, [value]: Arguments, side: Side): Value {
  const separator = asString(value, "the separator") || fail("the separator cannot be empty");
  const index = indexFrom(side, text, separator);
  if (index < 0) return tuple(side === "start" ? [text, "", ""] : ["", "", text]);
  return tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
}

function strip(text: string, [characters]: Arguments, sides: readonly Side[]): string {
  const stripped = characters === undefined ? undefined : new Set(asString(characters, "what is stripped"));
  const isKept = (letter: string): boolean => (stripped ? !stripped.has(letter) : /\S/.test(letter));
  const letters = [...text];
  if (!letters.some(isKept)) return "";
  const start = sides.includes("start") ? letters.findIndex(isKept) : 0;
  return letters.slice(start, sides.includes("end") ? letters.findLastIndex(isKept) + 1 : undefined).join("");
}
