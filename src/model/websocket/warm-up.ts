// The frame by which a server prepares a thread's instructions and tools before the user has written anything.
import type { ModelEvent, ModelRequest } from "../model.ts";
import type { ResponsesWire } from "../responses/wire.ts";
import type { Connection } from "./connection.ts";
import { LastExchange } from "./last-exchange.ts";

/** Afterwards, a request that begins as this one does sends only the rest. Throws if the server does not go along. */
export async function sendWarmUp(
  wire: ResponsesWire,
  connection: Connection,
  request: ModelRequest,
  signal: AbortSignal,
  note: (event: ModelEvent) => void,
): Promise<void> {
  const body = wire.encoder.whole(request, { ...wire.envelopeFor(request), generate: false });
  for await (const event of wire.decode(connection.exchange(body, signal), request)) {
    if ("itemId" in event) throw new Error("the server answers a warm-up as it does a request");
    note(event);
  }
  connection.last = new LastExchange(request, [], connection.responseId);
}
