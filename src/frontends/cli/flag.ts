export interface Flag {
  /** Undefined hides it from the help. */
  readonly help?: string;
  readonly short?: string;
  /** What its value is called, or the values that it can have. Undefined for a switch. */
  readonly value?: string | readonly string[];
  /** Makes its value optional: the next word is taken for it only if it looks like this. */
  readonly valueLooksLike?: RegExp;
  readonly aliasOf?: string;
}
