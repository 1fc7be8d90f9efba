import type { Budget } from "./budget.ts";
import { fail } from "./errors.ts";

/** `null` is None, a bigint an int and a number a float. No JavaScript object is ever looked into by name. */
export type Value = null | boolean | bigint | number | string | Sequence | Dict | Callable;

export interface Call {
  readonly positional: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
  readonly budget: Budget;
  /** Where the call stands in the program's text. */
  readonly at: number;
}

export class Callable {
  readonly name: string;
  readonly invoke: (call: Call) => Value;

  constructor(name: string, invoke: (call: Call) => Value) {
    this.name = name;
    this.invoke = invoke;
  }
}

abstract class Collection {
  /** How many loops are going through it. */
  loops = 0;

  checkChangeable(): void {
    if (this.loops > 0) fail("a list or dict cannot change while a loop goes through it");
  }
}

export class Sequence extends Collection {
  readonly type: "list" | "tuple" | "range";
  items: Value[];

  constructor(type: Sequence["type"], items: Value[]) {
    super();
    this.type = type;
    this.items = items;
  }
}

export class Dict extends Collection {
  /** Each key and value, under the key's `hashKey`. */
  readonly entries = new Map<string, readonly [Value, Value]>();

  get(key: Value, budget: Budget): Value | undefined {
    return this.entries.get(hashKey(key, budget))?.[1];
  }

  set(key: Value, value: Value, budget: Budget): void {
    this.checkChangeable();
    const hash = hashKey(key, budget);
    const [firstKey = key] = this.entries.get(hash) ?? [];
    this.entries.set(hash, [firstKey, value]);
  }

  delete(key: Value, budget: Budget): void {
    this.checkChangeable();
    this.entries.delete(hashKey(key, budget));
  }
}

export function list(items: Value[]): Sequence {
  return new Sequence("list", items);
}

export function tuple(items: Value[]): Sequence {
  return new Sequence("tuple", items);
}

export function isList(value: Value | undefined): value is Sequence & { type: "list" } {
  return value instanceof Sequence && value.type === "list";
}

export function isNumber(value: Value): value is bigint | number {
  return typeof value === "bigint" || typeof value === "number";
}

export function typeName(value: Value): string {
  if (value === null) return "NoneType";
  if (value instanceof Sequence) return value.type;
  if (value instanceof Dict) return "dict";
  if (value instanceof Callable) return "function";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  return typeof value === "bigint" ? "int" : "float";
}

/** Zero for a value that has no elements. */
export function sizeOf(value: Value): number {
  if (typeof value === "string") return value.length;
  if (value instanceof Sequence) return value.items.length;
  return value instanceof Dict ? value.entries.size : 0;
}

export function isTruthy(value: Value): boolean {
  return value instanceof Collection ? sizeOf(value) > 0 : Boolean(value) || Number.isNaN(value);
}

export function wrongType(what: string, wanted: string, value: Value | undefined): never {
  return fail(`${what} must be ${wanted}, not ${typeName(value ?? null)}`);
}

export function asString(value: Value | undefined, what: string): string {
  return typeof value === "string" ? value : wrongType(what, "a string", value);
}

export function asInteger(value: Value | undefined, what: string): number {
  return typeof value === "bigint" ? Number(value) : wrongType(what, "an int", value);
}

/** A copy of what a loop over the value would go through. */
export function itemsOf(value: Value | undefined, budget: Budget): Value[] {
  budget.spend(sizeOf(value ?? null));
  if (value instanceof Sequence) return [...value.items];
  if (value instanceof Dict) return Array.from(value.entries.values(), ([key]) => key);
  return fail(`cannot loop over a value of type ${typeName(value ?? null)}`);
}

/** Text that two keys share exactly when they are equal. */
function hashKey(key: Value, budget: Budget): string {
  if (key instanceof Sequence && key.type === "tuple") {
    const hash = budget.nested(() => key.items.map((item) => hashKey(item, budget)).join());
    budget.spend(hash.length);
    return `(${hash})`;
  }
  if (typeof key === "object" && key !== null) fail(`a ${typeName(key)} cannot be the key of a dict`);
  budget.spend(sizeOf(key) + 1);
  return typeof key === "string" ? `${key.length}:${key}` : String(key);
}
