import { fail } from "./errors.ts";
import { type Call, Callable, sizeOf, type Value } from "./values.ts";

/** One entry for each parameter; undefined where an optional one was left out. */
export type Arguments = readonly (Value | undefined)[];

/** A method's signature, as for `native`, and its body. */
export type Method<Owner> = readonly [
  signature: string,
  (owner: Owner, args: Arguments, call: Call) => Value,
];

/**
 * A function written in JavaScript. Its signature lists its parameters, with `?` after each optional one; `...`
 * instead takes anything, to be read from the call.
 */
export function native(
  name: string,
  signature: string,
  run: (args: Arguments, call: Call) => Value,
): Callable {
  return new Callable(name, (call) => {
    const result = run(signature === "..." ? [] : bind(name, signature, call), call);
    call.budget.allocate(sizeOf(result));
    return result;
  });
}

function bind(name: string, signature: string, { positional, named }: Call): Arguments {
  const parameters = signature.match(/\S+/g) ?? [];
  const names = parameters.map((parameter) => parameter.replace("?", ""));
  if (positional.length > names.length) fail(`${name}() takes at most ${names.length} arguments`);
  const args: (Value | undefined)[] = [...positional];
  for (const [label, value] of named) {
    const index = names.indexOf(label);
    if (index < 0) fail(`${name}() has no parameter \`${label}\`; it takes ${names.join(", ") || "none"}`);
    if (args[index] !== undefined) fail(`${name}() is given \`${label}\` twice`);
    args[index] = value;
  }
  const missing = parameters.find(
    (parameter, index) => !parameter.endsWith("?") && args[index] === undefined,
  );
  return missing ? fail(`${name}() needs \`${missing}\``) : args;
}
