// The parameters of a function, and the arguments of a call.
import { fail } from "./errors.ts";
import type { Parse, Reader } from "./reader.ts";
import type { Argument, Parameter } from "./syntax.ts";

const ARGUMENT_ORDER = ["positional", "named", "*", "**"];

export function parseParameters(reader: Reader, closer: ")" | ":", parseValue: Parse): Parameter[] {
  const { at } = reader.peek();
  let kind: "ordinary" | "named-only" = "ordinary";
  const written = reader.listUntil(closer, (): Parameter => {
    const star = (["**", "*"] as const).find((mark) => reader.accept(mark));
    if (star === "*" && kind === "named-only") fail("a function can have only one * parameter", at);
    if (star === "*") kind = "named-only";
    const name = star === "*" && reader.sees(",") ? "" : reader.expectKind("name").text;
    const annotation = closer === ")" && reader.accept(":") ? parseValue(reader) : undefined;
    const fallback = !star && reader.accept("=") ? parseValue(reader) : undefined;
    return { kind: star ?? kind, name, annotation, fallback };
  });
  checkParameters(written, at);
  return written.filter(({ name }) => name !== "");
}

function checkParameters(parameters: readonly Parameter[], at: number): void {
  const names = new Set<string>();
  for (const [index, { kind, name, fallback }] of parameters.entries()) {
    const previous = parameters[index - 1];
    if (names.has(name)) fail(`the parameter \`${name}\` is listed twice`, at);
    if (previous?.kind === "**") fail("a ** parameter must come last", at);
    if (name === "" && parameters[index + 1]?.kind !== "named-only")
      fail("a bare * needs a parameter after it", at);
    if (kind === "ordinary" && !fallback && previous?.fallback) {
      fail(`\`${name}\` needs a default, as the parameter before it has one`, at);
    }
    names.add(name);
  }
}

export function parseArguments(reader: Reader, parseValue: Parse): Argument[] {
  const seen = new Set<string>();
  let previous = "positional";
  return reader.listUntil(")", () => {
    const { at } = reader.peek();
    const argument = parseArgument(reader, parseValue);
    if (ARGUMENT_ORDER.indexOf(argument.kind) < ARGUMENT_ORDER.indexOf(previous)) {
      fail("arguments go in this order: positional, named, *, **", at);
    }
    const label = argument.kind === "named" ? argument.name : argument.kind;
    if (argument.kind !== "positional" && seen.has(label)) fail(`\`${label}\` is given twice`, at);
    if (argument.kind !== "positional") seen.add(label);
    previous = argument.kind;
    return argument;
  });
}

function parseArgument(reader: Reader, parseValue: Parse): Argument {
  if (reader.peek().kind === "name" && reader.sees("=", 1)) {
    const name = reader.next().text;
    reader.expect("=");
    return { kind: "named", name, value: parseValue(reader) };
  }
  const star = (["**", "*"] as const).find((mark) => reader.accept(mark));
  return { kind: star ?? "positional", value: parseValue(reader) };
}
