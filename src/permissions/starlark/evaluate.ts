import { Budget } from "./budget.ts";
import { BUILTINS } from "./builtins.ts";
import { fail } from "./errors.ts";
import { Expressions } from "./evaluate-expression.ts";
import { type Jump, loop } from "./loop.ts";
import { extend } from "./methods.ts";
import { applyBinary } from "./operators.ts";
import { parseProgram } from "./parse-program.ts";
import { Scope } from "./scope.ts";
import { getIndex, setIndex } from "./subscripts.ts";
import type { Statement } from "./syntax.ts";
import { type Callable, isList, isTruthy, itemsOf, type Value } from "./values.ts";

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
  new Statements().runBlock(program.body, new Scope(program.locals, outermost));
}

class Statements {
  readonly #budget = new Budget();
  readonly #expressions: Expressions = new Expressions(this.#budget, (body, scope) =>
    this.runBlock(body, scope),
  );

  runBlock(body: readonly Statement[], scope: Scope): Jump {
    for (const statement of body) {
      const jump = this.#budget.step(statement.at, () => this.#run(statement, scope));
      if (jump) return jump;
    }
    return undefined;
  }

  #run(statement: Statement, scope: Scope): Jump {
    switch (statement.type) {
      case "expression":
        this.#expressions.evaluate(statement.value, scope);
        return undefined;
      case "assign":
        this.#expressions.assign(statement.target, this.#expressions.evaluate(statement.value, scope), scope);
        return undefined;
      case "update":
        this.#update(statement, scope);
        return undefined;
      case "if": {
        const taken = statement.branches.find(
          ({ test }) => !test || isTruthy(this.#expressions.evaluate(test, scope)),
        );
        return taken && this.runBlock(taken.body, scope);
      }
      case "for":
        return loop(this.#expressions.evaluate(statement.source, scope), this.#budget, (item) => {
          this.#expressions.assign(statement.target, item, scope);
          return this.runBlock(statement.body, scope);
        });
      case "return":
        return { returned: statement.value ? this.#expressions.evaluate(statement.value, scope) : null };
      case "pass":
        return undefined;
      default:
        return statement.type;
    }
  }

  #update({ target, operator, value }: Statement & { type: "update" }, scope: Scope): void {
    const budget = this.#budget;
    const updated = (old: Value): Value => {
      const operand = this.#expressions.evaluate(value, scope);
      if (operator !== "+" || !isList(old)) return applyBinary(operator, old, operand, budget);
      extend(old, itemsOf(operand, budget), budget);
      return old;
    };
    if (target.type !== "index") {
      this.#expressions.assign(target, updated(this.#expressions.evaluate(target, scope)), scope);
      return;
    }
    const owner = this.#expressions.evaluate(target.owner, scope);
    const index = this.#expressions.evaluate(target.index, scope);
    setIndex(owner, index, updated(getIndex(owner, index, budget)), budget);
  }
}
