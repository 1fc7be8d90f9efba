import { createHash } from "node:crypto";
import type { ContentPart } from "../../protocol/history.ts";
import type { ToolResult } from "../../tools/tool.ts";
import type { CallMessage, CellEnd } from "./messages.ts";

/**
 * What must differ for the same cell to count as progress. Where it made calls, that is their results: what it
 * prints of them may hold times and ids, which always differ.
 */
export class Progress {
  readonly #calls: string[] = [];
  #hasPolled = false;

  add({ name, input }: CallMessage, { fingerprint, output }: ToolResult): void {
    this.#hasPolled ||= fingerprint === null;
    const text = JSON.stringify([name, input, fingerprint ?? output]);
    this.#calls.push(createHash("sha256").update(text).digest("base64"));
  }

  fingerprint(end: CellEnd, printed: readonly ContentPart[]): string | null {
    if (this.#hasPolled) return null;
    // Calls that run side by side end in any order.
    return JSON.stringify([end.status, this.#calls.length > 0 ? this.#calls.toSorted() : [printed, end]]);
  }
}
