// Gives a call's arguments to the parameters of a `def` or a `lambda`.
import type { Budget } from "./budget.ts";
import { fail } from "./errors.ts";
import type { Definition, Expression } from "./syntax.ts";
import { type Call, Dict, isList, tuple, typeName, type Value } from "./values.ts";

const ANNOTATED_TYPES: ReadonlyMap<string, readonly string[]> = new Map([
  ["None", ["NoneType"]],
  ["str", ["string"]],
  ["float", ["float", "int"]],
  ...["bool", "dict", "int", "list", "range", "tuple"].map((name): [string, string[]] => [name, [name]]),
]);

export function bindParameters(
  { name: callee, parameters }: Definition,
  defaults: ReadonlyMap<string, Value>,
  { positional, named, budget }: Call,
): Map<string, Value> {
  budget.spend(parameters.length);
  const values = new Map<string, Value>();
  const unplaced = new Map(named);
  let used = 0;
  for (const { kind, name, annotation } of parameters) {
    if (kind === "*") {
      values.set(name, tuple(positional.slice(used)));
      used = positional.length;
    } else if (kind === "**") {
      values.set(name, drain(unplaced, budget));
    } else {
      const byPosition = kind === "ordinary" ? positional[used++] : undefined;
      const value = choose(`${callee}()`, name, byPosition, unplaced.get(name), defaults.get(name));
      checkAnnotation(annotation, value, `\`${name}\``, budget);
      values.set(name, value);
      unplaced.delete(name);
    }
  }
  const [stray] = unplaced.keys();
  if (stray !== undefined) fail(`${callee}() has no parameter \`${stray}\``);
  return used >= positional.length ? values : fail(`${callee}() takes at most ${used} positional arguments`);
}

function choose(callee: string, name: string, byPosition?: Value, byName?: Value, fallback?: Value): Value {
  if (byPosition !== undefined && byName !== undefined) fail(`${callee} is given \`${name}\` twice`);
  const value = [byPosition, byName, fallback].find((candidate) => candidate !== undefined);
  return value === undefined ? fail(`${callee} needs \`${name}\``) : value;
}

function drain(named: Map<string, Value>, budget: Budget): Dict {
  const dict = new Dict();
  for (const [key, value] of named) dict.set(key, value, budget);
  named.clear();
  return dict;
}

export function checkAnnotation(
  annotation: Expression | undefined,
  value: Value,
  what: string,
  budget: Budget,
): void {
  if (annotation && !fits(annotation, value, budget)) {
    fail(`${what} is of type ${typeName(value)}, which its annotation rules out`);
  }
}

/** Knows the built-in types, unions and the elements of a list. Any other annotation fits everything. */
function fits(annotation: Expression, value: Value, budget: Budget): boolean {
  return budget.nested(() => {
    switch (annotation.type) {
      case "name":
        return ANNOTATED_TYPES.get(annotation.name)?.includes(typeName(value)) ?? true;
      case "binary":
        return fits(annotation.left, value, budget) || fits(annotation.right, value, budget);
      case "index": {
        const elements = isList(value) ? value.items : [];
        return (
          fits(annotation.owner, value, budget) &&
          elements.every((item) => fits(annotation.index, item, budget))
        );
      }
      default:
        return true;
    }
  });
}
