// Indexing and slicing. A string's elements are its code points.
import type { Budget } from "./budget.ts";
import { fail } from "./errors.ts";
import { repr } from "./format.ts";
import { asInteger, Dict, isList, Sequence, typeName, type Value } from "./values.ts";

export function getIndex(owner: Value, index: Value, budget: Budget): Value {
  if (owner instanceof Dict) {
    const value = owner.get(index, budget);
    return value === undefined ? fail(`the dict has no key ${repr(index, budget)}`) : value;
  }
  const items = elementsOf(owner, budget);
  return items[position(index, items.length)] ?? null;
}

export function setIndex(owner: Value, index: Value, value: Value, budget: Budget): void {
  if (owner instanceof Dict) owner.set(index, value, budget);
  else if (isList(owner)) {
    owner.checkChangeable();
    owner.items[position(index, owner.items.length)] = value;
  } else fail(`a value of type ${typeName(owner)} cannot be changed`);
}

export function getSlice(owner: Value, bounds: readonly (Value | undefined)[], budget: Budget): Value {
  const [start, stop, stride] = bounds;
  if (typeof owner === "string" && stride === undefined && bounds.includes(null)) {
    fail("None cannot bound a slice of a string; leave the bound out");
  }
  const items = elementsOf(owner, budget);
  const step = asInteger(stride ?? 1n, "the step of a slice");
  if (step === 0) fail("the step of a slice cannot be 0");
  const [low, high] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const limit = (bound: Value | undefined, fallback: number): number =>
    Math.min(high, Math.max(low, offset(bound, items.length) ?? fallback));

  const end = limit(stop, step > 0 ? high : low);
  const taken: Value[] = [];
  for (let at = limit(start, step > 0 ? low : high); step > 0 ? at < end : at > end; at += step) {
    taken.push(items[at] ?? null);
  }
  budget.allocate(taken.length);
  return owner instanceof Sequence ? new Sequence(owner.type, taken) : taken.join("");
}

/** An optional bound, counted from the end if it is negative, and kept within `0` to `length`. */
export function clampedOffset(bound: Value | undefined, length: number, fallback: number): number {
  return Math.min(length, Math.max(0, offset(bound, length) ?? fallback));
}

function offset(bound: Value | undefined, length: number): number | undefined {
  if (bound === undefined || bound === null) return undefined;
  const index = asInteger(bound, "an index");
  return index < 0 ? index + length : index;
}

function position(index: Value, length: number): number {
  const at = offset(index, length) ?? asInteger(index, "an index");
  return at >= 0 && at < length ? at : fail(`the index ${index} is out of range`);
}

function elementsOf(owner: Value, budget: Budget): readonly Value[] {
  if (owner instanceof Sequence) return owner.items;
  if (typeof owner !== "string") fail(`a value of type ${typeName(owner)} has no elements`);
  budget.spend(owner.length);
  return [...owner];
}
