import type { Budget } from "./budget.ts";
import { Dict, itemsOf, Sequence, type Value } from "./values.ts";

/** How a statement ended, if not by reaching its end. */
export type Jump = "break" | "continue" | { readonly returned: Value } | undefined;

/** The source cannot be changed meanwhile. Only a `return` is passed on. */
export function loop(source: Value, budget: Budget, runBody: (item: Value) => Jump): Jump {
  const collection = source instanceof Sequence || source instanceof Dict ? source : undefined;
  let jump: Jump;
  if (collection) collection.loops++;
  for (const item of itemsOf(source, budget)) {
    jump = runBody(item);
    if (jump && jump !== "continue") break;
  }
  if (collection) collection.loops--;
  return typeof jump === "object" ? jump : undefined;
}
