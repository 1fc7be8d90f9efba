import { compare } from "./compare.ts";
import { fail } from "./errors.ts";
import { repr, str, truncate } from "./format.ts";
import { methodNames, methodOf, update } from "./methods.ts";
import { type Arguments, native } from "./native.ts";
import {
  asInteger,
  asString,
  type Call,
  Callable,
  Dict,
  isNumber,
  isTruthy,
  itemsOf,
  list,
  Sequence,
  sizeOf,
  tuple,
  typeName,
  type Value,
  wrongType,
} from "./values.ts";

const MAX_DIGITS = 300;
const BASES: Readonly<Record<string, number>> = { "0b": 2, "0o": 8, "0x": 16 };

const FUNCTIONS: readonly Callable[] = [
  native("abs", "x", ([x = null]) => (isNumber(x) ? absolute(x) : wrongType("x", "a number", x))),
  native("all", "items", ([items], { budget }) => itemsOf(items, budget).every(isTruthy)),
  native("any", "items", ([items], { budget }) => itemsOf(items, budget).some(isTruthy)),
  native("bool", "x?", ([x = false]) => isTruthy(x)),
  native("chr", "code", character),
  native("dict", "...", (_, call) => dict(call)),
  native("dir", "x", ([x = null]) => list(methodNames(x))),
  native("enumerate", "items start?", enumerate),
  native("fail", "...", (_, { positional, budget }) =>
    fail(positional.map((x) => str(x, budget)).join(" ") || "fail() was called"),
  ),
  native("float", "x?", float),
  native("getattr", "x name default?", getAttribute),
  native("hasattr", "x name", ([x = null, name]) => methodOf(x, asString(name, "the name")) !== undefined),
  native("hash", "text", hash),
  native("int", "x? base?", integer),
  native("len", "x", length),
  native("list", "items?", ([items = list([])], { budget }) => list(itemsOf(items, budget))),
  native("max", "...", (_, call) => extreme(call, true)),
  native("min", "...", (_, call) => extreme(call, false)),
  native("ord", "letter", codePoint),
  native("range", "start stop? step?", range),
  native("repr", "x", ([x = null], { budget }) => repr(x, budget)),
  native("reversed", "items", ([items], { budget }) => list(itemsOf(items, budget).reverse())),
  native("sorted", "items key? reverse?", (args, call) => list(sorted(args, call))),
  native("str", "x", ([x = null], { budget }) => str(x, budget)),
  native("tuple", "items?", ([items = list([])], { budget }) => tuple(itemsOf(items, budget))),
  native("type", "x", ([x = null]) => typeName(x)),
  native("zip", "...", (_, call) => zip(call)),
];

export const BUILTINS: ReadonlyMap<string, Value> = new Map<string, Value>([
  ["None", null],
  ["True", true],
  ["False", false],
  ...FUNCTIONS.map((callable): [string, Value] => [callable.name, callable]),
]);

export function getAttribute([owner = null, nameValue, fallback]: Arguments): Value {
  const name = asString(nameValue, "the name");
  const value = methodOf(owner, name) ?? fallback;
  return value === undefined ? fail(`a value of type ${typeName(owner)} has no \`${name}\``) : value;
}

function absolute(x: bigint | number): Value {
  return x < 0 ? -x : x;
}

function character([code]: Arguments): string {
  const point = asInteger(code, "the code");
  return point >= 0 && point <= 0x10ffff ? String.fromCodePoint(point) : fail("no character has that code");
}

function codePoint([letter]: Arguments): bigint {
  const [first, second] = asString(letter, "the letter");
  return first && !second ? BigInt(first.codePointAt(0) ?? 0) : fail("ord() takes one character");
}

function dict(call: Call): Dict {
  const result = new Dict();
  update(result, call);
  return result;
}

function enumerate([items, start = 0n]: Arguments, { budget }: Call): Value {
  const first = typeof start === "bigint" ? start : wrongType("the start", "an int", start);
  return list(itemsOf(items, budget).map((item, index) => tuple([first + BigInt(index), item])));
}

function float([x = 0]: Arguments, { budget }: Call): number {
  budget.spend(sizeOf(x));
  const isNumeric =
    typeof x === "string" ? /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(x) : typeof x !== "object";
  return isNumeric ? Number(x) : fail(`${repr(x, budget)} is not a number`);
}

/** The hash that the language prescribes for strings, which is Java's. */
function hash([value]: Arguments, { budget }: Call): bigint {
  const units = asString(value, "what is hashed").split("");
  budget.spend(units.length);
  return BigInt(units.reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0));
}

function integer([x = 0n, baseValue = 0n]: Arguments, { budget }: Call): bigint {
  if (typeof x === "boolean") return BigInt(x);
  if (isNumber(x)) return truncate(x);
  const text = asString(x, "what int() is given");
  const [, sign, prefix = "", digits = ""] = /^([-+]?)(0[box])?(\w+)$/.exec(text.toLowerCase()) ?? [];
  const base = asInteger(baseValue, "the base") || (BASES[prefix] ?? 10);
  const values = Array.from(BASES[prefix] === base ? digits : prefix + digits, (digit) =>
    Number.parseInt(digit, base),
  );
  if (values.length === 0 || values.length > MAX_DIGITS || values.some(Number.isNaN)) {
    fail(`${repr(x, budget)} is not a whole number in base ${base}`);
  }
  budget.spend(values.length);
  const magnitude = values.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return sign === "-" ? -magnitude : magnitude;
}

function length([x = null]: Arguments, { budget }: Call): bigint {
  if (x instanceof Sequence || x instanceof Dict) return BigInt(sizeOf(x));
  if (typeof x !== "string") fail(`a value of type ${typeName(x)} has no length`);
  budget.spend(x.length);
  return BigInt([...x].length);
}

function range([first, second, third = 1n]: Arguments, { budget }: Call): Value {
  const bounds = second === undefined ? [0n, first, third] : [first, second, third];
  const [start = 0, stop = 0, step = 1] = bounds.map((bound) => asInteger(bound, "each argument of range()"));
  if (step === 0) fail("the step of a range cannot be 0");
  if (![start, stop, step].every(Number.isSafeInteger)) fail("a number is too large");
  const count = Math.max(0, Math.ceil((stop - start) / step));
  budget.allocate(count);
  return new Sequence(
    "range",
    Array.from({ length: count }, (_, index) => BigInt(start + index * step)),
  );
}

function sorted([items, key, reverse = false]: Arguments, call: Call): Value[] {
  if (key !== undefined && !(key instanceof Callable)) wrongType("the key", "a function", key);
  const direction = isTruthy(reverse) ? -1 : 1;
  return itemsOf(items, call.budget)
    .map((item) => ({
      item,
      rank: key ? key.invoke({ ...call, positional: [item], named: new Map() }) : item,
    }))
    .sort((left, right) => direction * compare(left.rank, right.rank, call.budget))
    .map(({ item }) => item);
}

function extreme(call: Call, isMaximum: boolean): Value {
  const { positional, named } = call;
  if ([...named.keys()].some((name) => name !== "key")) fail("min() and max() take only `key` by name");
  const items = positional.length === 1 ? positional[0] : list([...positional]);
  const [first] = sorted([items, named.get("key"), isMaximum], call);
  return first === undefined ? fail("there is nothing to choose from") : first;
}

function zip({ positional, named, budget }: Call): Value {
  if (named.size > 0) fail("zip() takes no named arguments");
  const columns = positional.map((column) => itemsOf(column, budget));
  const rows = columns.reduce((least, column) => Math.min(least, column.length), columns[0]?.length ?? 0);
  return list(Array.from({ length: rows }, (_, row) => tuple(columns.map((column) => column[row] ?? null))));
}
