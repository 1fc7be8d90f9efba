// A model as a provider's price list has it.

/** US dollars for a million tokens; or several such prices, each for prompts above a number of tokens. */
export type Rate = number | readonly (readonly [above: number, price: number])[];

export interface Offer {
  /** The service tier that it is for, if not the standard one. */
  readonly tier?: string;
  /** Its first day. */
  readonly from?: string;
  /** The part of each day, in UTC, in which it holds. */
  readonly hours?: readonly [from: string, until: string];
  readonly input?: Rate;
  readonly cached?: Rate;
  readonly write?: Rate;
  readonly output?: Rate;
}

export interface ListedModel {
  readonly id: string;
  /** A regular expression for the start of its lower-case names, if `id` is not the only one. */
  readonly match?: string;
  readonly window?: number;
  /** The last that applies counts. */
  readonly offers: readonly Offer[];
}
