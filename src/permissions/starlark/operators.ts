import type { Budget } from "./budget.ts";
import { compare, equals } from "./compare.ts";
import { fail } from "./errors.ts";
import { interpolate } from "./format.ts";
import { asString, Dict, isNumber, isTruthy, Sequence, sizeOf, typeName, type Value } from "./values.ts";

const MAX_INTEGER_BITS = 1024n;

export function applyUnary(operator: string, operand: Value): Value {
  if (operator === "not") return !isTruthy(operand);
  if (operator === "~" && typeof operand === "bigint") return ~operand;
  if (operator !== "~" && isNumber(operand)) return operator === "-" ? -operand : operand;
  return fail(`cannot apply ${operator} to ${typeName(operand)}`);
}

export function applyBinary(operator: string, left: Value, right: Value, budget: Budget): Value {
  const result = relation(operator, left, right, budget) ?? arithmetic(operator, left, right, budget);
  if (result === undefined) fail(`cannot apply ${operator} to ${typeName(left)} and ${typeName(right)}`);
  budget.allocate(sizeOf(result));
  return result;
}

function relation(operator: string, left: Value, right: Value, budget: Budget): boolean | undefined {
  switch (operator) {
    case "==":
      return equals(left, right, budget);
    case "!=":
      return !equals(left, right, budget);
    case "<":
      return compare(left, right, budget) < 0;
    case "<=":
      return compare(left, right, budget) <= 0;
    case ">":
      return compare(left, right, budget) > 0;
    case ">=":
      return compare(left, right, budget) >= 0;
    case "in":
      return contains(right, left, budget);
    case "not in":
      return !contains(right, left, budget);
    default:
      return undefined;
  }
}

function contains(container: Value, item: Value, budget: Budget): boolean {
  if (container instanceof Dict) return container.get(item, budget) !== undefined;
  if (container instanceof Sequence) return container.items.some((other) => equals(item, other, budget));
  if (typeof container !== "string") fail(`cannot look for something in ${typeName(container)}`);
  budget.spend(container.length);
  return container.includes(asString(item, "what is looked for in a string"));
}

function arithmetic(operator: string, left: Value, right: Value, budget: Budget): Value | undefined {
  if (typeof left === "bigint" && typeof right === "bigint" && operator !== "/") {
    const result = integerArithmetic(operator, left, right);
    return result === undefined || BigInt.asIntN(Number(MAX_INTEGER_BITS), result) === result
      ? result
      : tooLarge();
  }
  if (isNumber(left) && isNumber(right)) return floatArithmetic(operator, Number(left), Number(right));
  if (operator === "+") return concatenate(left, right);
  if (operator === "*") return repeat(left, right, budget) ?? repeat(right, left, budget);
  if (operator === "%" && typeof left === "string") return interpolate(left, right, budget);
  return operator === "|" && left instanceof Dict && right instanceof Dict
    ? union(left, right, budget)
    : undefined;
}

function tooLarge(): never {
  return fail("a number is too large");
}

function integerArithmetic(operator: string, left: bigint, right: bigint): bigint | undefined {
  const remainder = (): bigint =>
    right === 0n ? fail("division by zero") : ((left % right) + right) % right;
  const shift = (): bigint =>
    right >= 0n && right <= MAX_INTEGER_BITS ? right : fail("the shift is out of range");
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "//":
      return (left - remainder()) / right;
    case "%":
      return remainder();
    case "&":
      return left & right;
    case "|":
      return left | right;
    case "^":
      return left ^ right;
    case "<<":
      return left << shift();
    case ">>":
      return left >> shift();
    default:
      return undefined;
  }
}

function floatArithmetic(operator: string, left: number, right: number): number | undefined {
  const quotient = (): number => (right === 0 ? fail("division by zero") : left / right);
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return quotient();
    case "//":
      return Math.floor(quotient());
    case "%":
      return left - Math.floor(quotient()) * right;
    default:
      return undefined;
  }
}

function concatenate(left: Value, right: Value): Value | undefined {
  if (typeof left === "string" && typeof right === "string") return left + right;
  const isAlike = left instanceof Sequence && right instanceof Sequence && left.type === right.type;
  return isAlike && left.type !== "range"
    ? new Sequence(left.type, [...left.items, ...right.items])
    : undefined;
}

function repeat(value: Value, times: Value, budget: Budget): Value | undefined {
  const isRepeatable = typeof value === "string" || (value instanceof Sequence && value.type !== "range");
  if (!isRepeatable || typeof times !== "bigint") return undefined;
  const count = sizeOf(value) === 0 ? 0 : Math.max(0, Number(times));
  budget.allocate(sizeOf(value) * count);
  if (typeof value === "string") return value.repeat(count);
  return new Sequence(value.type, Array.from({ length: count }, () => value.items).flat());
}

function union(left: Dict, right: Dict, budget: Budget): Dict {
  const result = new Dict();
  for (const [key, value] of [...left.entries.values(), ...right.entries.values()])
    result.set(key, value, budget);
  return result;
}
