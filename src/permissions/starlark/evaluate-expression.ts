import type { Budget } from "./budget.ts";
import { getAttribute } from "./builtins.ts";
import { fail } from "./errors.ts";
import { repr, str } from "./format.ts";
import { type Jump, loop } from "./loop.ts";
import { applyBinary, applyUnary } from "./operators.ts";
import { bindParameters, checkAnnotation } from "./parameters.ts";
import { Scope } from "./scope.ts";
import { getIndex, getSlice, setIndex } from "./subscripts.ts";
import type { Argument, Comprehension, Definition, Entry, Expression, Statement } from "./syntax.ts";
import {
  asString,
  Callable,
  Dict,
  isTruthy,
  itemsOf,
  list,
  Sequence,
  typeName,
  type Value,
  wrongType,
} from "./values.ts";

type RunBody = (body: readonly Statement[], scope: Scope) => Jump;

/** Reads and assigns to expressions. `runBody` runs the statements of a function that one calls. */
export class Expressions {
  readonly #budget: Budget;
  readonly #runBody: RunBody;

  constructor(budget: Budget, runBody: RunBody) {
    this.#budget = budget;
    this.#runBody = runBody;
  }

  evaluate(node: Expression, scope: Scope): Value {
    return this.#budget.step(node.at, () => this.#valueOf(node, scope));
  }

  assign(target: Expression, value: Value, scope: Scope): void {
    if (target.type === "name") scope.set(target.name, value);
    else if (target.type === "index") {
      setIndex(this.evaluate(target.owner, scope), this.evaluate(target.index, scope), value, this.#budget);
    } else if (target.type === "list" || target.type === "tuple") {
      const items = itemsOf(value, this.#budget);
      if (items.length !== target.items.length)
        fail(`expected ${target.items.length} values but got ${items.length}`);
      for (const [index, item] of target.items.entries()) this.assign(item, items[index] ?? null, scope);
    } else fail("cannot assign to this");
  }

  #valueOf(node: Expression, scope: Scope): Value {
    const budget = this.#budget;
    const evaluate = (child: Expression): Value => this.evaluate(child, scope);
    switch (node.type) {
      case "literal":
        return node.value;
      case "name":
        return scope.get(node.name);
      case "list":
      case "tuple":
        return new Sequence(node.type, node.items.map(evaluate));
      case "dict":
        return this.#dict(node.entries, scope);
      case "f-string":
        return node.items.map(evaluate).reduce((text, part) => applyBinary("+", text, part, budget));
      case "conversion":
        return (node.isRepr ? repr : str)(evaluate(node.operand), budget);
      case "unary":
        return applyUnary(node.operator, evaluate(node.operand));
      case "binary":
        return this.#binary(node, scope);
      case "conditional":
        return evaluate(isTruthy(evaluate(node.test)) ? node.yes : node.no);
      case "attribute":
        return getAttribute([evaluate(node.owner), node.name]);
      case "index":
        return getIndex(evaluate(node.owner), evaluate(node.index), budget);
      case "slice":
        return getSlice(
          evaluate(node.owner),
          node.bounds.map((bound) => bound && evaluate(bound)),
          budget,
        );
      case "call":
        return this.#call(evaluate(node.callee), node.args, node.at, scope);
      case "function":
        return this.#function(node.definition, scope);
      case "comprehension":
        return this.#comprehension(node, scope);
    }
  }

  #binary({ operator, left, right }: Expression & { type: "binary" }, scope: Scope): Value {
    const first = this.evaluate(left, scope);
    if (operator === "and") return isTruthy(first) ? this.evaluate(right, scope) : first;
    if (operator === "or") return isTruthy(first) ? first : this.evaluate(right, scope);
    return applyBinary(operator, first, this.evaluate(right, scope), this.#budget);
  }

  #dict(entries: readonly Entry[], scope: Scope): Dict {
    const dict = new Dict();
    for (const entry of entries) {
      const key = this.evaluate(entry.key, scope);
      if (dict.get(key, this.#budget) !== undefined)
        fail(`the key ${repr(key, this.#budget)} is listed twice`, entry.key.at);
      dict.set(key, this.evaluate(entry.value, scope), this.#budget);
    }
    return dict;
  }

  #call(callee: Value, args: readonly Argument[], at: number, scope: Scope): Value {
    if (!(callee instanceof Callable)) fail(`a value of type ${typeName(callee)} cannot be called`);
    const positional: Value[][] = [];
    const named = new Map<string, Value>();
    for (const argument of args) {
      const value = this.evaluate(argument.value, scope);
      if (argument.kind === "named") named.set(argument.name, value);
      else if (argument.kind === "**") this.#spreadNamed(value, named);
      else positional.push(argument.kind === "*" ? itemsOf(value, this.#budget) : [value]);
    }
    return callee.invoke({ positional: positional.flat(), named, budget: this.#budget, at });
  }

  #spreadNamed(value: Value, named: Map<string, Value>): void {
    if (!(value instanceof Dict)) wrongType("what follows **", "a dict", value);
    this.#budget.spend(value.entries.size);
    for (const [key, item] of value.entries.values()) {
      const name = asString(key, "the name of an argument");
      if (named.has(name)) fail(`\`${name}\` is given twice`);
      named.set(name, item);
    }
  }

  #function(definition: Definition, outer: Scope): Callable {
    const defaults = new Map<string, Value>();
    this.#budget.spend(definition.parameters.length);
    for (const { name, fallback } of definition.parameters) {
      if (fallback) defaults.set(name, this.evaluate(fallback, outer));
    }
    return new Callable(definition.name, (call) => {
      const scope = new Scope(definition.locals, outer);
      for (const [name, value] of bindParameters(definition, defaults, call)) scope.set(name, value);
      const jump = this.#runBody(definition.body, scope);
      const result = typeof jump === "object" ? jump.returned : null;
      checkAnnotation(definition.returns, result, `the result of ${definition.name}()`, this.#budget);
      return result;
    });
  }

  #comprehension({ key, value, clauses, locals }: Comprehension, outer: Scope): Value {
    const scope = new Scope(locals, outer);
    const items: Value[] = [];
    const dict = new Dict();
    const collect = (): void => {
      if (key) dict.set(this.evaluate(key, scope), this.evaluate(value, scope), this.#budget);
      else items.push(this.evaluate(value, scope));
    };
    const runFrom = (index: number): undefined => {
      const clause = clauses[index];
      const runRest = (): undefined => this.#budget.nested(() => runFrom(index + 1));
      if (!clause) collect();
      else if (clause.type === "for") {
        // The first source cannot see the comprehension's own variables.
        loop(this.evaluate(clause.source, index === 0 ? outer : scope), this.#budget, (item) => {
          this.assign(clause.target, item, scope);
          return runRest();
        });
      } else if (isTruthy(this.evaluate(clause.test, scope))) runRest();
    };
    runFrom(0);
    return key ? dict : list(items);
  }
}
