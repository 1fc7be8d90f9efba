// Values as text: str, repr, `%` and `format`.
import type { Budget } from "./budget.ts";
import { fail } from "./errors.ts";
import { type Call, Callable, Dict, isNumber, Sequence, type Value, wrongType } from "./values.ts";

const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  '"': '\\"',
  "\\": "\\\\",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
};

export function str(value: Value, budget: Budget): string {
  if (typeof value !== "string") return repr(value, budget);
  budget.spend(value.length);
  return value;
}

export function repr(value: Value, budget: Budget): string {
  const text = budget.nested(() => describe(value, budget));
  budget.allocate(text.length);
  return text;
}

function describe(value: Value, budget: Budget): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return `"${value.replace(/["\\]|[^ -~]/gu, escaped)}"`;
  if (typeof value === "number" && Number.isInteger(value)) return value.toFixed(1);
  if (value instanceof Callable) return value.name;
  if (value instanceof Sequence) return describeSequence(value, budget);
  if (!(value instanceof Dict)) return String(value);
  const entries = Array.from(
    value.entries.values(),
    ([key, item]) => `${repr(key, budget)}: ${repr(item, budget)}`,
  );
  return `{${entries.join(", ")}}`;
}

function describeSequence({ type, items }: Sequence, budget: Budget): string {
  const inside = items.map((item) => repr(item, budget)).join(", ");
  if (type !== "tuple") return `[${inside}]`;
  return items.length === 1 ? `(${inside},)` : `(${inside})`;
}

function escaped(character: string): string {
  const digits = (character.codePointAt(0) ?? 0).toString(16);
  if (digits.length > 4) return `\\U${digits.padStart(8, "0")}`;
  if (digits.length > 2) return `\\u${digits.padStart(4, "0")}`;
  return SHORT_ESCAPES[character] ?? `\\x${digits.padStart(2, "0")}`;
}

export function interpolate(template: string, operand: Value, budget: Budget): string {
  const values = operand instanceof Sequence && operand.type === "tuple" ? operand.items : [operand];
  let used = 0;
  budget.spend(template.length);
  const text = template.replace(/%(.?)/gs, (_, letter: string) => {
    if (letter === "%") return "%";
    const value = values[used++];
    return value === undefined ? fail("the format needs more values") : convert(letter, value, budget);
  });
  return used === values.length ? text : fail("the format leaves some values unused");
}

function convert(letter: string, value: Value, budget: Budget): string {
  if (letter === "s") return str(value, budget);
  if (letter === "r") return repr(value, budget);
  if (!/[doxXf]/.test(letter)) fail(`%${letter} is not a format; write %% for a percent sign`);
  if (!isNumber(value)) wrongType(`the value for %${letter}`, "a number", value);
  if (letter === "f") return Number(value).toFixed(6);
  const digits = truncate(value).toString({ d: 10, o: 8 }[letter] ?? 16);
  budget.spend(digits.length);
  return letter === "X" ? digits.toUpperCase() : digits;
}

export function truncate(value: bigint | number): bigint {
  if (typeof value === "bigint") return value;
  return Number.isFinite(value) ? BigInt(Math.trunc(value)) : fail(`${value} is not a whole number`);
}

export function format(template: string, { positional, named, budget }: Call): string {
  let automatic = 0;
  let isNumbered = false;
  const valueOfField = (field: string): Value | undefined => {
    if (field === "") return positional[automatic++];
    if (!/^\d+$/.test(field)) return named.get(field);
    isNumbered = true;
    return positional[Number(field)];
  };
  return template.replace(
    /\{\{|\}\}|\{([^{}!]*)(![rs])?\}|[{}]/g,
    (match, field?: string, conversion?: string) => {
      if (field === undefined) return match[1] ?? fail(`write ${match}${match} for a ${match} in a format`);
      const value = valueOfField(field);
      if (value === undefined) fail(`no value is given for ${match}`);
      if (isNumbered && automatic > 0) fail("a format cannot have both {} and numbered fields");
      return conversion === "!r" ? repr(value, budget) : str(value, budget);
    },
  );
}
