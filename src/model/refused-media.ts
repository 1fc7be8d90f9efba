// An image or a clip with a good header can still hold bad data. A server that refuses it would refuse every later
// request.
import { type ContentPart, type HistoryEntry, isMedia, mapParts, partsOf } from "../protocol/history.ts";
import { ModelError, type ModelEvent, type ModelRequest } from "./model.ts";
import { ModelWrapper } from "./model-wrapper.ts";

/** `mention` is a whole word, or the start of a field's name, and no part of a model's name or an address. */
const MEDIA = [
  {
    type: "input_image",
    kind: "image",
    mention: /(?<![\w/-])(input_|invalid_)?images?(_\w+)?(?![\w/-])/i,
    noun: "image",
    one: "an image",
    verb: "see",
  },
  {
    type: "input_audio",
    kind: "audio",
    mention: /(?<![\w/-])(input_|invalid_)?audio(_\w+)?(?![\w/-])/i,
    noun: "clip",
    one: "a clip",
    verb: "hear",
  },
] as const;
/** Local servers answer 500 when they cannot decode one. */
const REFUSING_STATUSES = [400, 415, 422, 500];

export class WithoutRefusedMedia extends ModelWrapper {
  readonly #accepted = new WeakSet<HistoryEntry>();
  /** Each entry has one stand-in, so that it is serialised once. */
  readonly #standIns = new WeakMap<HistoryEntry, HistoryEntry>();

  /** A part is given up for good only once the server has taken a request without it. */
  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    const known = request.history.map((entry) => this.#standIns.get(entry) ?? entry);
    let refusal = yield* this.#attempt(request, known, [], signal);
    if (!refusal) return;
    for (const omitted of this.#trials(known, refusal)) {
      refusal = yield* this.#attempt(request, known, omitted, signal);
      if (!refusal) return;
    }
    throw refusal;
  }

  /** Returns the error if the request was refused over an image or a clip. */
  async *#attempt(
    request: ModelRequest,
    known: readonly HistoryEntry[],
    omitted: readonly ContentPart[],
    signal: AbortSignal,
  ): AsyncGenerator<ModelEvent, ModelError | undefined> {
    const history = omitted.length > 0 ? known.map((entry) => without(entry, omitted)) : known;
    let isTaken = false;
    try {
      for await (const event of this.inner.stream({ ...request, history }, signal)) {
        if (!isTaken && event.type !== "notice") {
          isTaken = true;
          this.#remember(request.history, history);
          yield* refusalNotices(omitted);
        }
        yield event;
      }
      return undefined;
    } catch (error) {
      if (!isTaken && error instanceof ModelError && blamedTypes(error).length > 0) return error;
      throw error;
    }
  }

  /** Servers do not say which one it was. So: the newest, all that are new to the server, and all. */
  *#trials(history: readonly HistoryEntry[], refusal: ModelError): Iterable<readonly ContentPart[]> {
    const blamed = blamedTypes(refusal);
    const suspectsIn = (entry: HistoryEntry) => partsOf(entry).filter(({ type }) => blamed.includes(type));
    const untried = history.filter((entry) => !this.#accepted.has(entry)).flatMap(suspectsIn);
    let lastCount = 0;
    for (const suspects of [untried.slice(-1), untried, history.flatMap(suspectsIn)]) {
      if (suspects.length > lastCount) yield suspects;
      lastCount = suspects.length;
    }
  }

  #remember(given: readonly HistoryEntry[], taken: readonly HistoryEntry[]): void {
    taken.forEach((entry, index) => {
      const original = given[index];
      if (original && original !== entry) this.#standIns.set(original, entry);
      this.#accepted.add(entry);
    });
  }
}

function without(entry: HistoryEntry, omitted: readonly ContentPart[]): HistoryEntry {
  const isOmitted = (part: ContentPart): boolean => isMedia(part) && omitted.includes(part);
  if (!partsOf(entry).some(isOmitted)) return entry;
  return mapParts(entry, (part) => (isOmitted(part) ? noteFor(part) : part));
}

function noteFor({ type }: ContentPart): ContentPart {
  const kind = type === "input_image" ? "image" : "audio";
  return { type: "input_text", text: `[${kind} omitted: the server refused it]` };
}

function blamedTypes({ failure, status, message }: ModelError): ContentPart["type"][] {
  const isRefusal =
    failure.kind !== "overflow" && (status === undefined || REFUSING_STATUSES.includes(status));
  return isRefusal ? MEDIA.filter(({ mention }) => mention.test(message)).map(({ type }) => type) : [];
}

function refusalNotices(omitted: readonly ContentPart[]): ModelEvent[] {
  return MEDIA.flatMap(({ type, kind, noun, one, verb }): ModelEvent[] => {
    const count = omitted.filter((part) => part.type === type).length;
    if (count === 0) return [];
    const subject = count === 1 ? `1 ${noun}` : `${count} ${noun}s`;
    const reason = `the server refused the request over ${one}, and took it with a note instead`;
    const warning = `The server refused ${one}, so the model does not ${verb} ${subject}.`;
    return [{ type: "notice", ruling: { kind, outcome: "refused", by: "server", subject, reason }, warning }];
  });
}
