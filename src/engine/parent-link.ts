// What a child thread passes up to the thread that opened it: its questions, its usage and its effects.
import { TiroError } from "../base/errors.ts";
import type { Event } from "../protocol/events.ts";
import type { Inquiry } from "../protocol/inquiries.ts";
import type { Item } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Approvals } from "./approvals.ts";
import type { AnyEffect, Feature } from "./feature.ts";
import type { Inquiries } from "./inquiries.ts";
import type { Site } from "./site.ts";
import type { Thread } from "./thread.ts";
import type { ThreadParts } from "./thread-parts.ts";
import type { TurnContext } from "./turn-context.ts";

export class ParentLink {
  readonly #parts: ThreadParts;
  readonly #thread: Thread;
  readonly #name: string;
  readonly #openItems = new Map<string, Item>();
  /** The items that the front end was shown so that it could judge them, and where it expects their end. */
  readonly #shown = new Map<string, Reporter>();
  /** What features have asked to hear of the end of the child's patch. */
  readonly #afterPatch: (() => void)[] = [];

  constructor(parts: ThreadParts, thread: Thread, name: string) {
    this.#parts = parts;
    this.#thread = thread;
    this.#name = name;
  }

  readonly feature: Feature = () => ({
    onEvent: (event) => this.#follow(event),
    beforeEffect: (effect, _turn, site) => this.#passUp(effect, site),
  });

  get asking(): Pick<ThreadParts, "approvals" | "inquiries"> {
    const { approvals, inquiries } = this.#parts;
    return { approvals: approvals && this.#approvals(approvals), inquiries: this.#inquiries(inquiries) };
  }

  /** Between turns, the front end hears of the child under the id of the last one. */
  get #turn(): TurnContext {
    const turn = this.#thread.latestTurn;
    if (!turn) throw new TiroError("A child thread can only be opened once a turn has begun.");
    return turn.context;
  }

  async #passUp(effect: AnyEffect, site: Site): Promise<void> {
    const { settings, features } = this.#parts;
    if (!settings.current.rig.sites.some(({ config }) => config.cwd === site.config.cwd)) return;
    const { featureTurn, signal } = this.#turn;
    for (const feature of features)
      if (!signal.aborted) await feature.beforeEffect?.(effect, featureTurn, site);
    if (!signal.aborted) return;
    for (const feature of features) {
      const onEnd = await feature.beforeIdleEffect?.(effect, site, this.#name);
      if (onEnd) this.#afterPatch.push(onEnd);
    }
  }

  #approvals(approvals: Approvals): Approvals {
    return {
      get isAsking() {
        return approvals.isAsking;
      },
      answer: (requestId, answer) => approvals.answer(requestId, answer),
      ask: async (question, report, signal) => {
        this.#show(question.itemId);
        const reason = `${this.#name} asks: ${question.reason}`;
        const answer = await approvals.ask({ ...question, reason }, this.#toBoth(report), signal);
        if (answer.type === "abort") this.#thread.submit({ type: "interrupt" });
        return answer;
      },
    };
  }

  #inquiries(inquiries: Inquiries): Inquiries {
    return {
      get isAsking() {
        return inquiries.isAsking;
      },
      answer: (requestId, answer) => inquiries.answer(requestId, answer),
      ask: (inquiry, report, signal) =>
        inquiries.ask(signed(inquiry, this.#name), this.#toBoth(report), signal),
    };
  }

  #toBoth(child: Reporter): Reporter {
    const { recorder } = this.#turn;
    return {
      ...child,
      emit(event) {
        child.emit(event);
        recorder.emit(event);
      },
    };
  }

  #show(itemId: string): void {
    const item = this.#openItems.get(itemId);
    if (!item || this.#shown.has(itemId)) return;
    const { recorder } = this.#turn;
    this.#shown.set(itemId, recorder);
    recorder.emit({ type: "itemStarted", item });
  }

  #follow(event: Event): void {
    if (event.type === "tokenUsage") this.#turn.recorder.countUsage(event.last, "child");
    const endsPatch = event.type === "itemCompleted" && event.item.type === "fileChange";
    if (endsPatch || event.type === "turnCompleted") for (const onEnd of this.#afterPatch.splice(0)) onEnd();
    if (event.type === "itemStarted") this.#openItems.set(event.item.id, event.item);
    if (event.type !== "itemCompleted") return;
    const { item } = event;
    this.#shown.get(item.id)?.emit({ type: "itemCompleted", item });
    this.#shown.delete(item.id);
    this.#openItems.delete(item.id);
  }
}

function signed<Asked extends Inquiry>(inquiry: Asked, name: string): Asked {
  if (inquiry.type === "elicitation") return { ...inquiry, message: `For ${name}: ${inquiry.message}` };
  if (inquiry.type !== "questions") return inquiry;
  const questions = inquiry.questions.map((one) => ({ ...one, question: `${name} asks: ${one.question}` }));
  return { ...inquiry, questions };
}
