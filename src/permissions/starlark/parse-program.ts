import { fail } from "./errors.ts";
import { tokenize } from "./lexer.ts";
import { declare, parseExpression, parseExpressions, parseLoopTarget } from "./parse-expression.ts";
import { parseParameters } from "./parse-signature.ts";
import { Reader } from "./reader.ts";
import type { Branch, Expression, Program, Statement } from "./syntax.ts";

const UPDATE = /^(\/\/|<<|>>|[-+*/%&|^])=$/;

interface Enclosure {
  readonly locals: Set<string>;
  readonly isInFunction: boolean;
  readonly isInLoop: boolean;
}

export function parseProgram(text: string): Program {
  const reader = new Reader(tokenize(text));
  const locals = new Set<string>();
  const body = parseUntil(reader, "end", { locals, isInFunction: false, isInLoop: false });
  reader.bindSince(0, locals);
  return { body, locals, freeNames: reader.freeNames };
}

function parseUntil(reader: Reader, closer: "end" | "dedent", enclosure: Enclosure): Statement[] {
  const lines: Statement[][] = [];
  while (reader.peek().kind !== closer) lines.push(parseLine(reader, enclosure));
  reader.next();
  return lines.flat();
}

function parseLine(reader: Reader, enclosure: Enclosure): Statement[] {
  const { at } = reader.peek();
  if (reader.accept("def")) return [parseDef(reader, enclosure, at)];
  if (reader.accept("if")) return [{ type: "if", branches: parseBranches(reader, enclosure), at }];
  if (!reader.accept("for")) return parseSimpleLine(reader, enclosure);
  const target = parseLoopTarget(reader, enclosure.locals);
  const source = parseExpression(reader);
  return [{ type: "for", target, source, body: parseBlock(reader, { ...enclosure, isInLoop: true }), at }];
}

function parseBlock(reader: Reader, enclosure: Enclosure): Statement[] {
  reader.expect(":");
  if (reader.peek().kind !== "newline") return parseSimpleLine(reader, enclosure);
  reader.next();
  reader.expectKind("indent");
  return reader.nested(() => parseUntil(reader, "dedent", enclosure));
}

function parseDef(reader: Reader, enclosure: Enclosure, at: number): Statement {
  const name = reader.expectKind("name").text;
  enclosure.locals.add(name);
  reader.expect("(");
  const parameters = parseParameters(reader, ")", parseExpression);
  const returns = reader.accept("->") ? parseExpression(reader) : undefined;

  const start = reader.freeNames.length;
  const locals = new Set(parameters.map((parameter) => parameter.name));
  const body = parseBlock(reader, { locals, isInFunction: true, isInLoop: false });
  reader.bindSince(start, locals);
  const value: Expression = { type: "function", definition: { name, parameters, returns, body, locals }, at };
  return { type: "assign", target: { type: "name", name, at }, value, at };
}

function parseBranches(reader: Reader, enclosure: Enclosure): Branch[] {
  const branches: Branch[] = [];
  do branches.push({ test: parseExpression(reader), body: parseBlock(reader, enclosure) });
  while (reader.accept("elif"));
  if (reader.accept("else")) branches.push({ test: undefined, body: parseBlock(reader, enclosure) });
  return branches;
}

function parseSimpleLine(reader: Reader, enclosure: Enclosure): Statement[] {
  const statements: Statement[] = [];
  do statements.push(parseSimple(reader, enclosure));
  while (reader.accept(";") && reader.peek().kind !== "newline");
  reader.expectKind("newline");
  return statements;
}

function parseSimple(reader: Reader, enclosure: Enclosure): Statement {
  const { at } = reader.peek();
  if (reader.accept("return")) {
    if (!enclosure.isInFunction) fail("`return` stands outside any function", at);
    const isBare = reader.peek().kind === "newline" || reader.sees(";");
    return { type: "return", value: isBare ? undefined : parseExpressions(reader), at };
  }
  const type = (["break", "continue", "pass"] as const).find((keyword) => reader.accept(keyword));
  if (type === undefined) return parseAssignment(reader, enclosure, at);
  return type === "pass" || enclosure.isInLoop
    ? { type, at }
    : fail(`\`${type}\` stands outside any loop`, at);
}

/** An assignment, or an expression on its own. */
function parseAssignment(reader: Reader, { locals }: Enclosure, at: number): Statement {
  const first = parseExpression(reader);
  const items = [first];
  while (reader.accept(",")) items.push(parseExpression(reader));
  const target: Expression = items.length > 1 ? { type: "tuple", items, at } : first;

  const { kind, text } = reader.peek();
  if (kind === "mark" && UPDATE.test(text)) {
    if (target.type === "tuple" || target.type === "list") fail(`${text} takes one variable`, at);
    declare(target, locals);
    reader.next();
    return { type: "update", operator: text.slice(0, -1), target, value: parseExpressions(reader), at };
  }
  const annotation = reader.accept(":") ? parseExpression(reader) : undefined;
  if (items.length === 1 && !annotation && !reader.sees("=")) return { type: "expression", value: first, at };
  reader.expect("=");
  declare(target, locals);
  return { type: "assign", target, value: parseExpressions(reader), at };
}
