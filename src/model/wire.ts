// What an adapter implements. It knows a format, and nothing of how the bytes travel.
import type { ProviderConfig } from "../config/config.ts";
import type { ModelTraits } from "./catalog/catalog.ts";
import type { ModelEvent, ModelRequest } from "./model.ts";

/** The frame that stands for `data: [DONE]`, and that follows an answer which came as one JSON document. */
export const DONE = Symbol("done");

export type Notice = Extract<ModelEvent, { type: "notice" }>;

export interface Wire {
  /** Below the provider's base URL. */
  readonly path: string;
  /** What this format's requests carry besides the provider's headers. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Headers that depend on earlier responses. */
  headersFor?(request: ModelRequest): Readonly<Record<string, string>>;
  /** Hears the headers of each response. */
  readHeaders?(headers: Readonly<Record<string, unknown>>, request: ModelRequest): Notice | undefined;
  /** The body in pieces, so that the history is never copied. */
  encode(request: ModelRequest): readonly Buffer[];
  /**
   * A frame is an event's JSON, its raw text when that is not JSON, or `DONE`.
   * Ends with `completed`, or throws a `Fault`.
   */
  decode(frames: AsyncIterable<unknown>, request: ModelRequest): AsyncIterable<ModelEvent>;
  /**
   * Called when the server has refused a request, with its words. A wire that can do without what was refused
   * leaves it out from now on and returns the notice, and the request is sent again. Each thing is given up once.
   */
  giveUp?(serverWords: string, request: ModelRequest): Notice | undefined;
}

/** A model's traits with the user's settings laid over them. */
export interface WireSettings extends ModelTraits {
  readonly provider: ProviderConfig;
  readonly contextWindow: number;
  readonly slug: string;
  readonly serviceTier: string | undefined;
}
