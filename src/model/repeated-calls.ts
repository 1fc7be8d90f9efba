// A server can send one call twice: within a response, when a request is retried, or from a stale cache.
import { type CallEntry, callInput, type HistoryEntry, isCall } from "../protocol/history.ts";
import type { ModelEvent, ModelRequest } from "./model.ts";
import { ModelWrapper } from "./model-wrapper.ts";
import { latestUserMessage, newCallId } from "./portable.ts";

/** Servers that number their calls use an id again for a new call. A long run of letters and digits is drawn afresh. */
const RANDOM_ID = /[a-z\d]{16}/i;
/** A server that insists must make its ids from the calls' content, and then a repeat is meant. */
const MAX_REPLAYS_IN_A_ROW = 3;

export class WithoutRepeatedCalls extends ModelWrapper {
  /** The calls since the last good response, by the user's message that began their turn. */
  readonly #passedOn = new WeakMap<HistoryEntry, CallEntry[]>();
  #replaysInARow = 0;

  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    const trustsIds = this.#replaysInARow < MAX_REPLAYS_IN_A_ROW;
    const filter = new RepeatFilter(request.history, this.#callsOfTurn(request), trustsIds);
    for await (const event of this.inner.stream({ ...request, alreadyRun: filter.alreadyRun }, signal)) {
      if (trustsIds && event.type === "completed")
        this.#replaysInARow = filter.isReplay ? this.#replaysInARow + 1 : 0;
      yield filter.pass(event);
    }
  }

  #callsOfTurn({ history }: ModelRequest): CallEntry[] {
    const turn = latestUserMessage(history);
    const calls = (turn && this.#passedOn.get(turn)) ?? [];
    if (turn) this.#passedOn.set(turn, calls);
    return calls;
  }
}

/** For one response. It keeps the turn's list of calls up to date. */
class RepeatFilter {
  readonly alreadyRun: readonly CallEntry[];
  readonly #passedOn: CallEntry[];
  readonly #identities: Set<string>;
  readonly #byId: Map<string, CallEntry>;
  readonly #trustsIds: boolean;
  /** Whether it held a call of an earlier response that had succeeded. */
  isReplay = false;
  #endsInRepeat = false;

  constructor(history: readonly HistoryEntry[], passedOn: CallEntry[], trustsIds: boolean) {
    this.#byId = new Map();
    for (const entry of history) if (isCall(entry)) this.#byId.set(entry.call_id, entry);
    this.#trustsIds = trustsIds;
    this.alreadyRun = [...passedOn];
    this.#passedOn = passedOn;
    this.#identities = new Set(passedOn.map(identityOf));
  }

  pass(event: ModelEvent): ModelEvent {
    if (event.type === "completed") {
      // A response that only replays a call is no answer, so the model is asked again.
      if (this.#endsInRepeat && this.#passedOn.length === this.alreadyRun.length)
        return { ...event, endTurn: false };
      this.#passedOn.length = 0;
    }
    if (event.type !== "entry") return event;
    const { entry } = event;
    if (entry.type === "message") this.#endsInRepeat = false;
    if (!isCall(entry)) return event;
    this.#endsInRepeat = this.#identities.has(identityOf(entry)) || this.#isReplayed(entry);
    if (this.#endsInRepeat) return repeatNotice(entry);
    this.#passedOn.push(entry);
    this.#identities.add(identityOf(entry));
    return { ...event, entry: this.#withOwnId(entry) };
  }

  #isReplayed(call: CallEntry): boolean {
    const earlier = this.#trustsIds && hasRandomId(call) && this.#byId.get(call.call_id);
    if (!earlier || identityOf(earlier) !== identityOf(call)) return false;
    this.isReplay = true;
    return true;
  }

  /** A call's id is also that of its item, so no two may share one. */
  #withOwnId(call: CallEntry): CallEntry {
    const isFree = call.call_id !== "" && !this.#byId.has(call.call_id);
    const own = isFree ? call : { ...call, call_id: newCallId() };
    this.#byId.set(own.call_id, own);
    return own;
  }
}

/** Some servers put the tool's name before a number. */
function hasRandomId({ call_id, name, namespace }: CallEntry): boolean {
  return RANDOM_ID.test(call_id.replace(name, "_").replace(namespace ?? "", "_"));
}

/** Some servers give different calls one id. */
export function identityOf(call: CallEntry): string {
  return [call.call_id, call.namespace, call.name, callInput(call)].join("\0");
}

function repeatNotice({ call_id }: CallEntry): ModelEvent {
  const reason = "the server sent a call that has already run";
  return {
    type: "notice",
    ruling: { kind: "call", by: "code", outcome: "dropped", subject: call_id, reason },
  };
}
