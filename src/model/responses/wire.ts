import * as v from "valibot";
import { unfinishedReply } from "../fault.ts";
import type { ModelEvent, ModelRequest } from "../model.ts";
import type { Notice, Wire, WireSettings } from "../wire.ts";
import type { Envelope } from "./api.ts";
import { Frame } from "./frame.ts";
import { Reply } from "./reply.ts";
import { Encoder } from "./request.ts";
import { routingHeaders } from "./routing.ts";
import { ServedModel } from "./served-model.ts";
import { TurnState } from "./turn-state.ts";

export function createWire(settings: WireSettings): Wire {
  return new ResponsesWire(settings);
}

export class ResponsesWire implements Wire {
  readonly path = "responses";
  readonly headers: Readonly<Record<string, string>>;
  readonly encoder: Encoder;
  readonly turnState = new TurnState();
  readonly settings: WireSettings;
  readonly #servedModel: ServedModel | undefined;
  readonly #noticeWhenSent = new WeakMap<ModelRequest, Notice | undefined>();
  #lastNotice: Notice | undefined;

  constructor(settings: WireSettings) {
    this.headers = settings.responsesLite ? { "x-openai-internal-codex-responses-lite": "true" } : {};
    this.encoder = new Encoder(settings);
    this.settings = settings;
    // A local server answers with the name of a file.
    this.#servedModel = settings.dialect === "full" ? new ServedModel(settings.slug) : undefined;
  }

  headersFor(request: ModelRequest): Readonly<Record<string, string>> {
    return {
      // Not on the other wires, where a gateway that compresses may also hold a stream back.
      "accept-encoding": "gzip",
      ...routingHeaders(this.settings.provider, request),
      ...this.turnState.headersFor(request),
    };
  }

  /** What a WebSocket frame has in the place of a request's headers. */
  envelopeFor(request: ModelRequest): Envelope {
    const fixed = Object.entries(this.headers).map(([name, value]) => [
      `ws_request_header_${name.replaceAll("-", "_")}`,
      value,
    ]);
    const client_metadata = { ...Object.fromEntries(fixed), ...this.turnState.headersFor(request) };
    return { type: "response.create", client_metadata };
  }

  readHeaders(headers: Readonly<Record<string, unknown>>, request: ModelRequest): Notice | undefined {
    return this.#observe({ headers }, request);
  }

  #observe(frame: Frame, request: ModelRequest): Notice | undefined {
    this.turnState.observe(frame, request);
    return this.#servedModel?.noticeFor(frame);
  }

  encode(request: ModelRequest): readonly Buffer[] {
    this.noteSending(request);
    return this.encoder.whole(request);
  }

  /** For a transport that uses the encoder itself. */
  noteSending(request: ModelRequest): void {
    this.#noticeWhenSent.set(request, this.#lastNotice);
  }

  async *decode(frames: AsyncIterable<unknown>, request: ModelRequest): AsyncIterable<ModelEvent> {
    const reply = new Reply(this.settings, request);
    for await (const frame of frames) {
      if (!v.is(Frame, frame)) {
        reply.skip(frame);
        continue;
      }
      const notice = this.#observe(frame, request);
      if (notice) yield notice;
      yield* reply.read(frame);
      if (reply.isComplete) return;
    }
    throw unfinishedReply();
  }

  giveUp(serverWords: string, request: ModelRequest): Notice | undefined {
    const last = this.#lastNotice;
    // Another request, in flight at the same time, has met a refusal first.
    if (last && this.#noticeWhenSent.get(request) !== last) return { ...last, warning: undefined };
    const notice = this.#learn(serverWords, request);
    this.#lastNotice = notice ?? last;
    return notice;
  }

  #learn(serverWords: string, request: ModelRequest): Notice | undefined {
    if (/encrypted.content/i.test(serverWords) && this.encoder.withholdReasoning(request.history)) {
      return downgraded(
        "past reasoning",
        "the server cannot decrypt it, as happens after a change of account",
      );
    }
    const concession = this.encoder.optionalFields.giveUp(serverWords, request);
    if (!concession) return undefined;
    const { field, lesson, isLoss } = concession;
    return {
      ...downgraded(field, `the server ${lesson}`),
      warning: isLoss ? `The server ${lesson}.` : undefined,
    };
  }
}

export function downgraded(subject: string, reason: string): Notice {
  return { type: "notice", ruling: { kind: "model", outcome: "downgraded", by: "code", subject, reason } };
}
