// Operators, by how tightly they bind.
import { fail } from "./errors.ts";
import type { Parse, Reader } from "./reader.ts";
import type { Expression } from "./syntax.ts";

/** From the loosest binding to the tightest. */
const LEVELS: readonly (readonly string[])[] = [
  ["or"],
  ["and"],
  ["not"],
  ["==", "!=", "<", ">", "<=", ">=", "in", "not in"],
  ["|"],
  ["^"],
  ["&"],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "//", "%"],
];
const NOT = 2;
const COMPARISON = 3;

/** An expression whose operators all bind at least as tightly as `minLevel`. */
export function parseOperation(reader: Reader, parseOperand: Parse, minLevel = 0): Expression {
  let left =
    minLevel <= NOT && reader.sees("not") ? parseNot(reader, parseOperand) : parseUnary(reader, parseOperand);
  for (let previousLevel = -1; ; ) {
    const { at } = reader.peek();
    const { operator, level } = nextOperator(reader);
    if (level < minLevel || level === NOT) return left;
    if (level === COMPARISON && previousLevel === COMPARISON) fail("join comparisons with `and`", at);
    for (const word of operator.split(" ")) reader.expect(word);
    const right = reader.nested(() => parseOperation(reader, parseOperand, level + 1));
    left = { type: "binary", operator, left, right, at };
    previousLevel = level;
  }
}

/** The level is -1 if no operator comes next. */
function nextOperator(reader: Reader): { operator: string; level: number } {
  const { kind, text } = reader.peek();
  const operator = text === "not" && reader.sees("in", 1) ? "not in" : text;
  const level = kind === "mark" ? LEVELS.findIndex((operators) => operators.includes(operator)) : -1;
  return { operator, level };
}

function parseNot(reader: Reader, parseOperand: Parse): Expression {
  const { at } = reader.next();
  return {
    type: "unary",
    operator: "not",
    operand: reader.nested(() => parseOperation(reader, parseOperand, NOT)),
    at,
  };
}

function parseUnary(reader: Reader, parseOperand: Parse): Expression {
  const { at } = reader.peek();
  const operator = ["-", "+", "~"].find((mark) => reader.accept(mark));
  if (!operator) return parseOperand(reader);
  return { type: "unary", operator, operand: reader.nested(() => parseUnary(reader, parseOperand)), at };
}
