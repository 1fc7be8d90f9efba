import type { HistoryEntry } from "../../protocol/history.ts";
import type { ModelRequest } from "../model.ts";

/** A request and its finished response, as the server holds them. */
export class LastExchange {
  /** Undefined while it is not known that the server holds the response as it was read. */
  responseId: string | undefined;
  readonly #preamble: string;
  readonly #entries: readonly HistoryEntry[];

  constructor(request: ModelRequest, reply: readonly HistoryEntry[], responseId: string | undefined) {
    this.responseId = responseId;
    this.#preamble = preambleOf(request);
    this.#entries = [...request.history, ...reply];
  }

  /** What `request` adds. Undefined if it has changed or left out anything that the server holds. */
  newsIn(request: ModelRequest): readonly HistoryEntry[] | undefined {
    const isExtension =
      this.responseId !== undefined &&
      this.#entries.every((entry, index) => entry === request.history[index]) &&
      this.#preamble === preambleOf(request);
    return isExtension ? request.history.slice(this.#entries.length) : undefined;
  }
}

function preambleOf({ instructions, tools }: ModelRequest): string {
  return JSON.stringify([instructions, tools]);
}
