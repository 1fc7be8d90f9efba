import { Budget } from "./budget.ts";
import { BUILTINS, getAttribute } from "./builtins.ts";
import { fail, StarlarkError } from "./errors.ts";
import { repr, str } from "./format.ts";
import { extend } from "./methods.ts";
import { applyBinary, applyUnary } from "./operators.ts";
import { bindParameters, checkAnnotation } from "./parameters.ts";
import { parseProgram } from "./parse-program.ts";
import { Scope } from "./scope.ts";
import { getIndex, getSlice, setIndex } from "./subscripts.ts";
import type { Argument, Comprehension, Definition, Entry, Expression, Statement } from "./syntax.ts";
import {
  asString,
  Callable,
  Dict,
  isList,
  isTruthy,
  itemsOf,
  list,
  Sequence,
  typeName,
  type Value,
  wrongType,
} from "./values.ts";

/** How a statement ended, if not by reaching its end. */
type Jump = "break" | "continue" | { readonly returned: Value } | undefined;

/** Runs a program, whose only way to act on anything is to call `functions`. Throws a StarlarkError. */
export function runStarlark(text: string, functions: readonly Callable[]): void {
  const program = parseProgram(text);
  const predefined = new Map([
    ...BUILTINS,
    ...functions.map((callable) => [callable.name, callable] as const),
  ]);
  const unknown = program.freeNames.find(({ name }) => !predefined.has(name));
  if (unknown) fail(`\`${unknown.name}\` is not defined`, unknown.at);

  const outermost = new Scope(new Set(predefined.keys()));
  for (const [name, value] of predefined) outermost.set(name, value);
  new Evaluator().runBlock(program.body, new Scope(program.locals, outermost));
}

class Evaluator {
  readonly #budget = new Budget();

  runBlock(body: readonly Statement[], scope: Scope): Jump {
    for (const statement of body) {
      const jump = this.#step(statement.at, () => this.#run(statement, scope));
      if (jump) return jump;
    }
    return undefined;
  }

  #step<T>(at: number, action: () => T): T {
    try {
      return this.#budget.nested(action);
    } catch (error) {
      if (error instanceof StarlarkError) error.at ??= at;
      throw error;
    }
  }

  #run(statement: Statement, scope: Scope): Jump {
    switch (statement.type) {
      case "expression":
        this.#evaluate(statement.value, scope);
        return undefined;
      case "assign":
        this.#assign(statement.target, this.#evaluate(statement.value, scope), scope);
        return undefined;
      case "update":
        this.#update(statement, scope);
        return undefined;
      case "if": {
        const taken = statement.branches.find(({ test }) => !test || isTruthy(this.#evaluate(test, scope)));
        return taken && this.runBlock(taken.body, scope);
      }
      case "for":
        return this.#loop(this.#evaluate(statement.source, scope), (item) => {
          this.#assign(statement.target, item, scope);
          return this.runBlock(statement.body, scope);
        });
      case "return":
        return { returned: statement.value ? this.#evaluate(statement.value, scope) : null };
      case "pass":
        return undefined;
      default:
        return statement.type;
    }
  }

  #loop(source: Value, runBody: (item: Value) => Jump): Jump {
    const collection = source instanceof Sequence || source instanceof Dict ? source : undefined;
    let jump: Jump;
    if (collection) collection.loops++;
    for (const item of itemsOf(source, this.#budget)) {
      jump = runBody(item);
      if (jump && jump !== "continue") break;
    }
    if (collection) collection.loops--;
    return typeof jump === "object" ? jump : undefined;
  }

  #assign(target: Expression, value: Value, scope: Scope): void {
    if (target.type === "name") scope.set(target.name, value);
    else if (target.type === "index") {
      setIndex(this.#evaluate(target.owner, scope), this.#evaluate(target.index, scope), value, this.#budget);
    } else if (target.type === "list" || target.type === "tuple") {
      const items = itemsOf(value, this.#budget);
      if (items.length !== target.items.length)
        fail(`expected ${target.items.length} values but got ${items.length}`);
      for (const [index, item] of target.items.entries()) this.#assign(item, items[index] ?? null, scope);
    } else fail("cannot assign to this");
  }

  #update({ target, operator, value }: Statement & { type: "update" }, scope: Scope): void {
    const budget = this.#budget;
    const updated = (old: Value): Value => {
      const operand = this.#evaluate(value, scope);
      if (operator !== "+" || !isList(old)) return applyBinary(operator, old, operand, budget);
      extend(old, itemsOf(operand, budget), budget);
      return old;
    };
    if (target.type !== "index") {
      this.#assign(target, updated(this.#evaluate(target, scope)), scope);
      return;
    }
    const owner = this.#evaluate(target.owner, scope);
    const index = this.#evaluate(target.index, scope);
    setIndex(owner, index, updated(getIndex(owner, index, budget)), budget);
  }

  #evaluate(node: Expression, scope: Scope): Value {
    return this.#step(node.at, () => this.#valueOf(node, scope));
  }

  #valueOf(node: Expression, scope: Scope): Value {
    const budget = this.#budget;
    const evaluate = (child: Expression): Value => this.#evaluate(child, scope);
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
    const first = this.#evaluate(left, scope);
    if (operator === "and") return isTruthy(first) ? this.#evaluate(right, scope) : first;
    if (operator === "or") return isTruthy(first) ? first : this.#evaluate(right, scope);
    return applyBinary(operator, first, this.#evaluate(right, scope), this.#budget);
  }

  #dict(entries: readonly Entry[], scope: Scope): Dict {
    const dict = new Dict();
    for (const entry of entries) {
      const key = this.#evaluate(entry.key, scope);
      if (dict.get(key, this.#budget) !== undefined)
        fail(`the key ${repr(key, this.#budget)} is listed twice`, entry.key.at);
      dict.set(key, this.#evaluate(entry.value, scope), this.#budget);
    }
    return dict;
  }

  #call(callee: Value, args: readonly Argument[], at: number, scope: Scope): Value {
    if (!(callee instanceof Callable)) fail(`a value of type ${typeName(callee)} cannot be called`);
    const positional: Value[][] = [];
    const named = new Map<string, Value>();
    for (const argument of args) {
      const value = this.#evaluate(argument.value, scope);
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
      if (fallback) defaults.set(name, this.#evaluate(fallback, outer));
    }
    return new Callable(definition.name, (call) => {
      const scope = new Scope(definition.locals, outer);
      for (const [name, value] of bindParameters(definition, defaults, call)) scope.set(name, value);
      const jump = this.runBlock(definition.body, scope);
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
      if (key) dict.set(this.#evaluate(key, scope), this.#evaluate(value, scope), this.#budget);
      else items.push(this.#evaluate(value, scope));
    };
    const runFrom = (index: number): undefined => {
      const clause = clauses[index];
      const runRest = (): undefined => this.#budget.nested(() => runFrom(index + 1));
      if (!clause) collect();
      else if (clause.type === "for") {
        // The first source cannot see the comprehension's own variables.
        this.#loop(this.#evaluate(clause.source, index === 0 ? outer : scope), (item) => {
          this.#assign(clause.target, item, scope);
          return runRest();
        });
      } else if (isTruthy(this.#evaluate(clause.test, scope))) runRest();
    };
    runFrom(0);
    return key ? dict : list(items);
  }
}
