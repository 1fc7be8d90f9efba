// The token with which a server routes the requests of one turn to one place.
import type { HistoryEntry } from "../../protocol/history.ts";
import type { ModelRequest } from "../model.ts";
import { latestUserMessage } from "../portable.ts";
import { type Frame, headersIn } from "./frame.ts";

const HEADER = "x-codex-turn-state";
const PRINTABLE = /^[\x20-\x7e]+$/;

/**
 * A turn is known by its latest message from the user. Input in mid-turn therefore drops the token, which costs
 * only its routing; no token outlives its turn.
 */
export class TurnState {
  readonly #tokens = new WeakMap<HistoryEntry, string>();

  /** Keeps the first token of a turn. */
  observe(frame: Frame, request: ModelRequest): void {
    if (!frame.response && !frame.headers) return;
    const token = headersIn(frame)[HEADER];
    const turn = latestUserMessage(request.history);
    if (turn && token && PRINTABLE.test(token) && !this.#tokens.has(turn)) this.#tokens.set(turn, token);
  }

  headersFor(request: ModelRequest): Record<string, string> {
    const turn = latestUserMessage(request.history);
    const token = turn && this.#tokens.get(turn);
    return token ? { [HEADER]: token } : {};
  }
}
