import { TiroError } from "../../base/errors.ts";
import type * as api from "./api.ts";

export class TurnError extends TiroError implements api.TurnError {
  override readonly name = "TurnError";
  readonly kind: string | undefined;

  constructor(message: string, kind: string | undefined) {
    super(message);
    this.kind = kind;
  }
}
