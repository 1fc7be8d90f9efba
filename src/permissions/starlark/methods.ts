import type { Budget } from "./budget.ts";
import { equals } from "./compare.ts";
import { fail } from "./errors.ts";
import { type Arguments, type Method, native } from "./native.ts";
import { STRING_METHODS } from "./string-methods.ts";
import { clampedOffset, getIndex } from "./subscripts.ts";
import {
  asInteger,
  type Call,
  Callable,
  Dict,
  isList,
  itemsOf,
  list,
  type Sequence,
  sizeOf,
  tuple,
  type Value,
} from "./values.ts";

const LIST_METHODS: ReadonlyMap<string, Method<Sequence>> = new Map<string, Method<Sequence>>([
  ["append", ["item", (owner, [item = null], call) => extend(owner, [item], call.budget)]],
  ["clear", ["", (owner, _, call) => splice(owner, call, 0, owner.items.length)]],
  ["extend", ["items", (owner, [items], { budget }) => extend(owner, itemsOf(items, budget), budget)]],
  ["index", ["item start? end?", (owner, args, call) => BigInt(indexOf(owner, args, call))]],
  ["insert", ["index item", insert]],
  ["pop", ["index?", popFromList]],
  ["remove", ["item", (owner, args, call) => splice(owner, call, indexOf(owner, args, call), 1)]],
]);

const DICT_METHODS: ReadonlyMap<string, Method<Dict>> = new Map<string, Method<Dict>>([
  ["clear", ["", clearDict]],
  ["get", ["key default?", getOrDefault]],
  ["items", ["", (owner) => list(Array.from(owner.entries.values(), (entry) => tuple([...entry])))]],
  ["keys", ["", (owner) => list(Array.from(owner.entries.values(), ([key]) => key))]],
  ["pop", ["key default?", popFromDict]],
  ["popitem", ["", popFirstEntry]],
  ["setdefault", ["key default?", setDefault]],
  ["update", ["...", (owner, _, call) => update(owner, call)]],
  ["values", ["", (owner) => list(Array.from(owner.entries.values(), ([, value]) => value))]],
]);

export function methodOf(owner: Value, name: string): Callable | undefined {
  if (typeof owner === "string") return bound(owner, name, STRING_METHODS);
  if (owner instanceof Dict) return bound(owner, name, DICT_METHODS);
  return isList(owner) ? bound<Sequence>(owner, name, LIST_METHODS) : undefined;
}

export function methodNames(owner: Value): string[] {
  if (typeof owner === "string") return [...STRING_METHODS.keys()];
  if (owner instanceof Dict) return [...DICT_METHODS.keys()];
  return isList(owner) ? [...LIST_METHODS.keys()] : [];
}

function bound<Owner extends Value>(
  owner: Owner,
  name: string,
  methods: ReadonlyMap<string, Method<Owner>>,
): Callable | undefined {
  const [signature = "", run] = methods.get(name) ?? [];
  if (!run) return undefined;
  const method = native(name, signature, (args, call) => run(owner, args, call));
  if (typeof owner !== "string") return method;
  // A string's methods take time in proportion to the string and their arguments.
  return new Callable(name, (call) => {
    for (const value of [owner, ...call.positional, ...call.named.values()]) call.budget.spend(sizeOf(value));
    return method.invoke(call);
  });
}

export function extend(owner: Sequence, items: readonly Value[], budget: Budget): null {
  owner.checkChangeable();
  budget.spend(items.length);
  for (const item of items) owner.items.push(item);
  return null;
}

function splice(owner: Sequence, { budget }: Call, start: number, removed: number, ...added: Value[]): null {
  owner.checkChangeable();
  budget.spend(owner.items.length - start);
  owner.items.splice(start, removed, ...added);
  return null;
}

function insert(owner: Sequence, [index, item = null]: Arguments, call: Call): null {
  return splice(owner, call, clampedOffset(index, owner.items.length, 0), 0, item);
}

function indexOf({ items }: Sequence, [item = null, start, end]: Arguments, { budget }: Call): number {
  const last = clampedOffset(end, items.length, items.length);
  for (let index = clampedOffset(start, items.length, 0); index < last; index++) {
    if (equals(items[index] ?? null, item, budget)) return index;
  }
  return fail("the list does not contain that");
}

function popFromList(owner: Sequence, [index]: Arguments, call: Call): Value {
  const at = index === undefined ? owner.items.length - 1 : asInteger(index, "the index");
  const item = owner.items[at];
  if (item === undefined) fail("the list has no such element");
  splice(owner, call, at, 1);
  return item;
}

function clearDict(owner: Dict): null {
  owner.checkChangeable();
  owner.entries.clear();
  return null;
}

function getOrDefault(owner: Dict, [key = null, fallback = null]: Arguments, { budget }: Call): Value {
  const value = owner.get(key, budget);
  return value === undefined ? fallback : value;
}

function popFromDict(owner: Dict, [key = null, fallback]: Arguments, call: Call): Value {
  const value =
    fallback === undefined ? getIndex(owner, key, call.budget) : getOrDefault(owner, [key, fallback], call);
  owner.delete(key, call.budget);
  return value;
}

function popFirstEntry(owner: Dict, _: Arguments, { budget }: Call): Value {
  const [entry] = owner.entries.values();
  if (!entry) fail("the dict is empty");
  owner.delete(entry[0], budget);
  return tuple([...entry]);
}

function setDefault(owner: Dict, args: Arguments, call: Call): Value {
  const value = getOrDefault(owner, args, call);
  owner.set(args[0] ?? null, value, call.budget);
  return value;
}

/** Adds a dict or a list of pairs, then the named arguments. */
export function update(owner: Dict, { positional, named, budget }: Call): null {
  const [source = list([]), ...surplus] = positional;
  if (surplus.length > 0) fail("only one dict or list of pairs can be given");
  const pairs =
    source instanceof Dict
      ? [...source.entries.values()]
      : itemsOf(source, budget).map((pair) => itemsOf(pair, budget));
  for (const pair of [...pairs, ...named]) {
    if (pair.length !== 2) fail("each entry must be a key and a value");
    owner.set(pair[0] ?? null, pair[1] ?? null, budget);
  }
  return null;
}
