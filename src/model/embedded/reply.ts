// Turns what the model's process reports into the events of the Model port.
import { randomHex } from "../../base/ids.ts";
import { printableLine } from "../../base/printable.ts";
import type { HistoryEntry } from "../../protocol/history.ts";
import { ItemEvents } from "../item-events.ts";
import { ModelError, type ModelEvent } from "../model.ts";
import type { Report } from "./messages.ts";

type Finished = Extract<Report, { type: "finished" }>;

export class Reply {
  readonly #events = new ItemEvents();
  readonly #origin: string;
  readonly #contextWindow: number;
  #text = "";
  #thought = "";

  constructor(origin: string, contextWindow: number) {
    this.#origin = origin;
    this.#contextWindow = contextWindow;
  }

  *read(report: Report): Iterable<ModelEvent> {
    switch (report.type) {
      case "text": {
        // Blank lines before a call are no message.
        const delta = this.#text === "" ? report.delta.trimStart() : report.delta;
        this.#text += delta;
        if (delta) yield this.#events.textDelta(delta);
        break;
      }
      case "thought":
        this.#thought += report.delta;
        yield this.#events.rawReasoningDelta(report.delta);
        break;
      case "finished":
        yield* this.#finish(report);
        break;
      case "overflow":
        throw new ModelError(
          { kind: "overflow" },
          `A prompt of ${report.promptTokens} tokens leaves no room for a reply in the embedded model's window of ` +
            `${this.#contextWindow}. Start a new thread, or raise model_context_window.`,
        );
      case "failed":
        throw runtimeFailure("The embedded model failed", report.words);
    }
  }

  *#finish({ calls, wasCut, usage }: Finished): Iterable<ModelEvent> {
    for (const entry of this.#entries(calls)) yield this.#events.entry(entry);
    yield { type: "usage", usage };
    if (wasCut) {
      throw new ModelError(
        { kind: "truncated" },
        "The embedded model hit its output limit. Ask for less at a time.",
      );
    }
    yield { type: "completed", endTurn: true };
  }

  *#entries(calls: Finished["calls"]): Iterable<HistoryEntry> {
    if (this.#thought) {
      const content = [{ type: "reasoning_text", text: this.#thought } as const];
      yield { type: "reasoning", summary: [], content, origin: this.#origin };
    }
    if (this.#text) {
      yield { type: "message", role: "assistant", content: [{ type: "output_text", text: this.#text }] };
    }
    for (const call of calls) yield { type: "function_call", call_id: `call_${randomHex(24)}`, ...call };
  }
}

export function runtimeFailure(what: string, words: string): ModelError {
  const cause = printableLine(words.replace(/\s+/g, " ").trim().replace(/\.$/, ""));
  const advice =
    "If memory is short, lower model_context_window or name a smaller model; else try other weights.";
  return new ModelError({ kind: "rejected" }, `${what}: ${cause}. ${advice}`);
}
