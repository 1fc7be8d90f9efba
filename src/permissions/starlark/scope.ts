import { fail } from "./errors.ts";
import type { Value } from "./values.ts";

/** The variables of a file, a call or a comprehension. A name belongs to the nearest scope that assigns it. */
export class Scope {
  readonly #locals: ReadonlySet<string>;
  readonly #parent: Scope | undefined;
  readonly #values = new Map<string, Value>();

  constructor(locals: ReadonlySet<string>, parent?: Scope) {
    this.#locals = locals;
    this.#parent = parent;
  }

  get(name: string): Value {
    if (this.#parent && !this.#locals.has(name)) return this.#parent.get(name);
    const value = this.#values.get(name);
    return value === undefined ? fail(`\`${name}\` is used before it has a value`) : value;
  }

  set(name: string, value: Value): void {
    this.#values.set(name, value);
  }
}
