import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { oneOf, readSettings, table } from "../../config/schema.ts";
import { DenialsError } from "../../permissions/approver.ts";

const MAX_IN_A_ROW = 3;
const MAX_IN_WINDOW = 10;
const WINDOW = 50;

const breakerSchema = table(() => ({
  auto_review: table(() => ({ circuit_break_action: v.fallback(oneOf(["default", "strict"]), "default") })),
}));

/** Counts one turn's denials. A failed review is not passed in, so it neither counts nor resets the count. */
export class CircuitBreaker {
  readonly #wereDenied: boolean[] = [];

  /** Returns why the turn must end, if it must. */
  count(isDenied: boolean, isCyberModel = false): string | undefined {
    if (isDenied && isCyberModel) return "an action of a cyber model";
    this.#wereDenied.push(isDenied);
    const denialsAmongLast = (count: number): number => this.#wereDenied.slice(-count).filter(Boolean).length;
    if (denialsAmongLast(MAX_IN_A_ROW) === MAX_IN_A_ROW) return `${MAX_IN_A_ROW} actions in a row`;
    return denialsAmongLast(WINDOW) >= MAX_IN_WINDOW
      ? `${MAX_IN_WINDOW} of the last ${WINDOW} actions`
      : undefined;
  }
}

/** It has a kind of its own only on request, since older clients reject a code that they do not know. */
export function breakerError(reason: string, { layers }: Config): TiroError {
  const message = `The turn was stopped, because ${reason}. Run \`tiro why\` to see them.`;
  const action = readSettings(breakerSchema, layers).auto_review?.circuit_break_action;
  return action === "strict" ? new DenialsError(message) : new TiroError(message);
}
