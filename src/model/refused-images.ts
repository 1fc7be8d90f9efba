// An image with a good header can still hold bad data. A server that refuses it would refuse every later request.
import { type ContentPart, type HistoryEntry, isCallOutput, mapParts } from "../protocol/history.ts";
import { ModelError, type ModelEvent, type ModelRequest } from "./model.ts";
import { ModelWrapper } from "./model-wrapper.ts";

const PLACEHOLDER: ContentPart = { type: "input_text", text: "[image omitted: the server refused it]" };
/** A whole word, or the start of a field's name, and no part of a model's name or an address. */
const ABOUT_AN_IMAGE = /(?<![\w/-])(input_|invalid_)?images?(_\w+)?(?![\w/-])/i;
/** Local servers answer 500 when they cannot decode one. */
const REFUSING_STATUSES = [400, 415, 422, 500];

export class WithoutRefusedImages extends ModelWrapper {
  readonly #accepted = new WeakSet<HistoryEntry>();
  /** Each entry has one stand-in, so that it is serialised once. */
  readonly #standIns = new WeakMap<HistoryEntry, HistoryEntry>();

  /** Images are given up for good only once the server has taken a request without them. */
  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    const known = request.history.map((entry) => this.#standIns.get(entry) ?? entry);
    let refusal: ModelError | undefined;
    for (const omitted of this.#trials(known)) {
      const history = known.map((entry) => without(entry, omitted));
      refusal = yield* this.#attempt({ ...request, history }, signal, () => {
        this.#remember(request.history, history);
        return omitted.size > 0 ? [refusalNotice(omitted.size)] : [];
      });
      if (!refusal) return;
    }
    throw refusal;
  }

  /** Returns the error if the request was refused over an image. */
  async *#attempt(
    request: ModelRequest,
    signal: AbortSignal,
    onTaken: () => ModelEvent[],
  ): AsyncGenerator<ModelEvent, ModelError | undefined> {
    let isTaken = false;
    try {
      for await (const event of this.inner.stream(request, signal)) {
        if (!isTaken && event.type !== "notice") {
          isTaken = true;
          yield* onTaken();
        }
        yield event;
      }
      return undefined;
    } catch (error) {
      if (!isTaken && error instanceof ModelError && isAboutImage(error)) return error;
      throw error;
    }
  }

  /** Servers do not say which image it was. So: none, the newest, all that are new to the server, and all. */
  *#trials(history: readonly HistoryEntry[]): Iterable<ReadonlySet<ContentPart>> {
    yield new Set();
    const untried = history.filter((entry) => !this.#accepted.has(entry)).flatMap(imagesIn);
    let lastCount = 0;
    for (const images of [untried.slice(-1), untried, history.flatMap(imagesIn)]) {
      if (images.length > lastCount) yield new Set(images);
      lastCount = images.length;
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

function imagesIn(entry: HistoryEntry): ContentPart[] {
  if (entry.type === "message") return entry.content.filter(isImage);
  return isCallOutput(entry) && typeof entry.output !== "string" ? entry.output.filter(isImage) : [];
}

function isImage(part: ContentPart): boolean {
  return part.type === "input_image";
}

function without(entry: HistoryEntry, images: ReadonlySet<ContentPart>): HistoryEntry {
  if (images.size === 0 || !imagesIn(entry).some((image) => images.has(image))) return entry;
  return mapParts(entry, (part) => (images.has(part) ? PLACEHOLDER : part));
}

function isAboutImage({ failure, status, message }: ModelError): boolean {
  const isRefusal =
    failure.kind !== "overflow" && (status === undefined || REFUSING_STATUSES.includes(status));
  return isRefusal && ABOUT_AN_IMAGE.test(message);
}

function refusalNotice(count: number): ModelEvent {
  const subject = count === 1 ? "1 image" : `${count} images`;
  const reason = "the server refused the request over an image, and took it with a note instead";
  const ruling = { kind: "image", outcome: "refused", by: "server", subject, reason } as const;
  return {
    type: "notice",
    ruling,
    warning: `The server refused an image, so the model does not see ${subject}.`,
  };
}
