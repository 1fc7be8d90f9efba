// The parts of a server's events that Tiro reads.
import * as v from "valibot";
import type { Reading, StreamEvent, WholeResponse } from "./api.ts";

const Anything = v.optional(v.unknown());

export const Response = v.object({
  status: v.nullish(v.string()),
  output: v.nullish(v.array(v.unknown())),
  usage: Anything,
  service_tier: Anything,
  error: Anything,
  end_turn: v.nullish(v.boolean()),
  incomplete_details: v.nullish(v.object({ reason: v.nullish(v.string()) })),
});
type ResponseInput = v.InferInput<typeof Response>;
export type Response = Reading<ResponseInput, WholeResponse, Exclude<keyof ResponseInput, "end_turn">>;

export const Frame = v.object({
  type: v.optional(v.string()),
  delta: Anything,
  summary_index: Anything,
  output_index: Anything,
  item: Anything,
  response: Anything,
  error: Anything,
  output: Anything,
  headers: Anything,
});
type FrameInput = v.InferInput<typeof Frame>;
export type Frame = Reading<
  FrameInput,
  StreamEvent,
  Exclude<keyof FrameInput, "error" | "output" | "headers">
>;

const HeaderValue = v.union([v.string(), v.number(), v.array(v.string())]);
const WithHeaders = v.object({ headers: v.record(v.string(), v.unknown()) });

/** The response's headers that an event carries, with names in lower case. */
export function headersIn(frame: Frame): Record<string, string> {
  const headers = [frame.response, frame].flatMap((holder) =>
    v.is(WithHeaders, holder) ? Object.entries(holder.headers) : [],
  );
  return Object.fromEntries(
    headers.flatMap(([name, value]) =>
      v.is(HeaderValue, value) ? [[name.toLowerCase(), String(value)]] : [],
    ),
  );
}
