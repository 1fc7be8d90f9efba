import { AsyncQueue } from "../../base/async.ts";
import type { Event } from "../../protocol/events.ts";
import type { TurnOutcome } from "../common/attended-thread.ts";
import type * as api from "./api.ts";
import { TurnError } from "./errors.ts";
import { publicItem, publicUsage } from "./public-shapes.ts";

type Progress = Exclude<api.TurnEvent, { type: "done" }>;
type DeltaType = Extract<Progress, { delta: string }>["type"];

const DELTA_TYPES: Partial<Record<api.Item["type"], DeltaType>> = {
  message: "text",
  reasoning: "reasoning",
  command: "commandOutput",
};

/** Gathers what one turn shows, for its stream and its result. */
export class TurnRecord {
  readonly progress = new AsyncQueue<Progress>();
  readonly #deltaTypes = new Map<string, DeltaType | undefined>();
  readonly #items: api.Item[] = [];
  readonly #warnings: string[] = [];

  add(event: Event): void {
    if (event.type === "itemDelta") {
      const type = this.#deltaTypes.get(event.itemId);
      if (type) this.progress.push({ type, itemId: event.itemId, delta: event.delta });
    } else if (event.type === "itemStarted" || event.type === "itemCompleted") {
      const item = publicItem(event.item);
      if (!item) return;
      if (event.type === "itemStarted") this.#deltaTypes.set(item.id, DELTA_TYPES[item.type]);
      else this.#items.push(item);
      this.progress.push({ type: event.type, item });
    } else if (event.type === "planUpdated") {
      this.progress.push({ type: "plan", steps: event.plan.map(({ step, status }) => ({ step, status })) });
    } else if (event.type === "warning") {
      this.#warnings.push(event.message);
      this.progress.push({ type: "warning", message: event.message });
    }
  }

  /** Throws if the turn failed. */
  result<Output>({ end, text, usage }: TurnOutcome, hasSchema: boolean): api.TurnResult<Output> {
    if (end.status === "failed") throw new TurnError(end.error.message, end.error.kind);
    return {
      status: end.status,
      text,
      output: hasSchema && end.status === "completed" ? (parseOutput(text) as Output) : undefined,
      items: this.#items,
      usage: publicUsage(usage),
      warnings: this.#warnings,
    };
  }
}

function parseOutput(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const start = JSON.stringify(text.slice(0, 200));
    const message = `The final message is not JSON. Ask again, or use a model that has structured output. It begins: ${start}`;
    throw new TurnError(message, "invalidOutput");
  }
}
