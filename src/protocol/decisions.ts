import type { DECISION_KINDS } from "./decision-kinds.ts";

type Kinds = typeof DECISION_KINDS;
type DeciderOf<Outcome> = Outcome extends { by: readonly (infer By)[] } ? By : never;

/** Each combination of kind, outcome and decider that the table lists, and no other. */
export type Verdict = {
  [Kind in keyof Kinds]: {
    [Outcome in keyof Kinds[Kind]["outcomes"]]: {
      readonly kind: Kind;
      readonly outcome: Outcome;
      readonly by: DeciderOf<Kinds[Kind]["outcomes"][Outcome]>;
    };
  }[keyof Kinds[Kind]["outcomes"]];
}[keyof Kinds];

export interface Grounds {
  readonly reason: string;
  /** The file and line, or the config key, that ruled. */
  readonly source?: string;
}

/** A decision as its maker states it; the thread adds the time and the turn. */
export type Ruling = Verdict & Grounds & { readonly subject: string };

/**
 * A record of something that was allowed, refused, cut, dropped or retried: who ruled, on what, and why. Its
 * kind and outcome are open, since a thread may hold those of a newer Tiro.
 */
export interface Decision extends Grounds {
  /** An ISO 8601 time. */
  readonly at: string;
  /** Null between turns. */
  readonly turnId: string | null;
  readonly kind: string;
  readonly by: string;
  readonly outcome: string;
  readonly subject: string;
}
