// The most that a server may send as one message, on any transport.
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";

const MAX_MESSAGE_MIB = 64;
const BLANK_LINE = /\n\r?\n|\r\r/;

export const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;
export const MESSAGE_TOO_LARGE = `it sent a message of over ${MAX_MESSAGE_MIB} MiB. Ask it for less at a time`;

/** A response's body, which fails once a message is over the limit. In a stream of events, a blank line ends each. */
export function limitedBody(response: IncomingMessage, onTooLarge: () => void): ReadableStream {
  const isEventStream = /^text\/event-stream/i.test(response.headers["content-type"] ?? "");
  let size = 0;
  let lastCharacters = "";
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) {
        onTooLarge();
        throw new Error(MESSAGE_TOO_LARGE);
      }
      if (isEventStream) {
        const text = lastCharacters + Buffer.from(chunk).toString("latin1");
        if (BLANK_LINE.test(text)) size = 0;
        lastCharacters = text.slice(-2);
      }
      controller.enqueue(chunk);
    },
  });
  return (Readable.toWeb(response) as ReadableStream).pipeThrough(limiter);
}
