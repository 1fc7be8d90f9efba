import type { Budget } from "./budget.ts";
import { fail } from "./errors.ts";
import { Dict, isNumber, Sequence, sizeOf, typeName, type Value } from "./values.ts";

export function equals(left: Value, right: Value, budget: Budget): boolean {
  budget.spend(typeof left === "string" ? Math.min(left.length, sizeOf(right)) + 1 : 1);
  if (left === right) return true;
  if (isNumber(left) && isNumber(right)) return left <= right && left >= right;
  if (typeName(left) !== typeName(right) || sizeOf(left) !== sizeOf(right)) return false;
  if (left instanceof Sequence && right instanceof Sequence) {
    return budget.nested(() =>
      left.items.every((item, index) => equals(item, right.items[index] ?? null, budget)),
    );
  }
  if (!(left instanceof Dict && right instanceof Dict)) return false;
  budget.spend(left.entries.size);
  return budget.nested(() =>
    [...left.entries].every(([hash, [, value]]) => {
      const other = right.entries.get(hash);
      return other !== undefined && equals(value, other[1], budget);
    }),
  );
}

/** Negative, zero or positive, as `left` is less than, equal to or greater than `right`. */
export function compare(left: Value, right: Value, budget: Budget): number {
  budget.spend(Math.min(sizeOf(left), sizeOf(right)) + 1);
  if (isNumber(left) && isNumber(right)) return Number(left > right) - Number(left < right);
  if (typeof left === "boolean" && typeof right === "boolean") return Number(left) - Number(right);
  if (typeof left === "string" && typeof right === "string")
    return Number(left > right) - Number(left < right);
  if (left instanceof Sequence && right instanceof Sequence && left.type === right.type) {
    return budget.nested(() => compareItems(left.items, right.items, budget));
  }
  return fail(`cannot compare ${typeName(left)} with ${typeName(right)}`);
}

function compareItems(left: readonly Value[], right: readonly Value[], budget: Budget): number {
  for (const [index, item] of left.slice(0, right.length).entries()) {
    const order = compare(item, right[index] ?? null, budget);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}
