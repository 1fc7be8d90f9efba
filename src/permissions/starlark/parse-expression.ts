import { fail } from "./errors.ts";
import { parseOperation } from "./parse-operation.ts";
import { parseArguments, parseParameters } from "./parse-signature.ts";
import type { Reader } from "./reader.ts";
import type { Clause, Entry, Expression } from "./syntax.ts";

export function parseExpression(reader: Reader): Expression {
  return reader.nested(() => {
    if (reader.sees("lambda")) return parseLambda(reader);
    const yes = parseOperation(reader, parsePostfix);
    if (!reader.accept("if")) return yes;
    const test = parseOperation(reader, parsePostfix);
    reader.expect("else");
    return { type: "conditional", test, yes, no: parseExpression(reader), at: yes.at };
  });
}

/** One expression, or several that commas join into a tuple. */
export function parseExpressions(reader: Reader, parseItem = parseExpression): Expression {
  const first = parseItem(reader);
  const items = [first];
  while (reader.accept(",")) items.push(parseItem(reader));
  return items.length === 1 ? first : { type: "tuple", items, at: first.at };
}

/** The variables of a `for`, and the `in` after them. */
export function parseLoopTarget(reader: Reader, locals: Set<string>): Expression {
  const target = parseExpressions(reader, parsePostfix);
  declare(target, locals);
  reader.expect("in");
  return target;
}

/** Checks that an expression can be assigned to, and notes the names that this defines. */
export function declare(target: Expression, locals: Set<string>): void {
  if (target.type === "name") locals.add(target.name);
  else if (target.type === "list" || target.type === "tuple") {
    for (const item of target.items) declare(item, locals);
  } else if (target.type !== "index" && target.type !== "attribute") fail("cannot assign to this", target.at);
}

function parseLambda(reader: Reader): Expression {
  const { at } = reader.next();
  const parameters = parseParameters(reader, ":", parseExpression);
  const start = reader.freeNames.length;
  const body = [{ type: "return", value: parseExpression(reader), at } as const];
  const locals = new Set(parameters.map(({ name }) => name));
  reader.bindSince(start, locals);
  return {
    type: "function",
    definition: { name: "lambda", parameters, returns: undefined, body, locals },
    at,
  };
}

function parsePostfix(reader: Reader): Expression {
  let owner = parseAtom(reader);
  const { at } = owner;
  for (;;) {
    if (reader.accept(".")) owner = { type: "attribute", owner, name: reader.expectKind("name").text, at };
    else if (reader.accept("("))
      owner = { type: "call", callee: owner, args: parseArguments(reader, parseExpression), at };
    else if (reader.accept("[")) owner = parseSubscript(reader, owner);
    else return owner;
  }
}

function parseSubscript(reader: Reader, owner: Expression): Expression {
  const { at } = owner;
  const index = reader.sees(":") ? undefined : parseExpressions(reader);
  if (index && reader.accept("]")) return { type: "index", owner, index, at };
  const bounds = [index];
  while (bounds.length < 3 && reader.accept(":")) {
    bounds.push(reader.sees(":") || reader.sees("]") ? undefined : parseExpression(reader));
  }
  reader.expect("]");
  return { type: "slice", owner, bounds, at };
}

function parseAtom(reader: Reader): Expression {
  const { kind, text, at } = reader.peek();
  if (reader.accept("(")) return parseParenthesised(reader, at);
  if (reader.accept("[")) return parseList(reader, at);
  if (reader.accept("{")) return parseDict(reader, at);
  if (reader.accept('f"')) return parseTemplate(reader, at);
  if (reader.accept("...")) return { type: "literal", value: "...", at };
  if (kind !== "name" && kind !== "number" && kind !== "string") reader.failExpecting("a value");

  reader.next();
  if (kind === "string") return { type: "literal", value: text, at };
  if (kind === "number")
    return { type: "literal", value: /^(0[xob]|\d+$)/i.test(text) ? BigInt(text) : Number(text), at };
  reader.freeNames.push({ name: text, at });
  return { type: "name", name: text, at };
}

function parseParenthesised(reader: Reader, at: number): Expression {
  if (reader.accept(")")) return { type: "tuple", items: [], at };
  const first = parseExpression(reader);
  if (reader.accept(")")) return first;
  return { type: "tuple", items: [first, ...parseRest(reader, ")", () => parseExpression(reader))], at };
}

function parseList(reader: Reader, at: number): Expression {
  if (reader.accept("]")) return { type: "list", items: [], at };
  const start = reader.freeNames.length;
  const value = parseExpression(reader);
  if (reader.sees("for")) {
    return { type: "comprehension", key: undefined, value, ...parseClauses(reader, "]", start), at };
  }
  return { type: "list", items: [value, ...parseRest(reader, "]", () => parseExpression(reader))], at };
}

function parseDict(reader: Reader, at: number): Expression {
  const parseEntry = (): Entry => {
    const key = parseExpression(reader);
    reader.expect(":");
    return { key, value: parseExpression(reader) };
  };
  if (reader.accept("}")) return { type: "dict", entries: [], at };
  const start = reader.freeNames.length;
  const first = parseEntry();
  if (reader.sees("for")) return { type: "comprehension", ...first, ...parseClauses(reader, "}", start), at };
  return { type: "dict", entries: [first, ...parseRest(reader, "}", parseEntry)], at };
}

/** The items after the first. */
function parseRest<T>(reader: Reader, closer: string, parseItem: () => T): T[] {
  if (!reader.accept(",") && !reader.sees(closer)) reader.failExpecting(`\`,\` or \`${closer}\``);
  return reader.listUntil(closer, parseItem);
}

function parseClauses(
  reader: Reader,
  closer: string,
  start: number,
): { clauses: Clause[]; locals: Set<string> } {
  const clauses: Clause[] = [];
  const locals = new Set<string>();
  while (!reader.accept(closer)) {
    if (reader.accept("if")) clauses.push({ type: "if", test: parseOperation(reader, parsePostfix) });
    else if (reader.accept("for")) {
      clauses.push({
        type: "for",
        target: parseLoopTarget(reader, locals),
        source: parseOperation(reader, parsePostfix),
      });
    } else reader.failExpecting(`\`${closer}\``);
  }
  reader.bindSince(start, locals);
  return { clauses, locals };
}

function parseTemplate(reader: Reader, at: number): Expression {
  const items: Expression[] = [];
  for (;;) {
    items.push({ type: "literal", value: reader.expectKind("string").text, at });
    if (reader.accept('"')) return { type: "f-string", items, at };
    reader.expect("{");
    const operand = parseExpression(reader);
    const conversion = reader.accept("!") ? reader.expectKind("name").text : "s";
    if (conversion !== "r" && conversion !== "s") fail("only !r and !s can follow a value here", operand.at);
    reader.expect("}");
    items.push({ type: "conversion", operand, isRepr: conversion === "r", at: operand.at });
  }
}
