import type { Readable, Writable } from "node:stream";
import { waitAtMost } from "../../../base/async.ts";
import { TiroError } from "../../../base/errors.ts";
import { LineSplitter } from "../../../base/lines.ts";
import { MAX_BACKLOG_BYTES, MAX_MESSAGE_BYTES } from "../limits.ts";
import { CODES, RpcError } from "../rpc-error.ts";
import type { Server } from "../server.ts";

// After the input ends, requests that are under way get this long before they are cut short.
const LAST_ANSWERS_MS = 5000;

/** Serves one client, a message to a line, until it leaves or the server stops. */
export async function serveStreams(server: Server, input: Readable, output: Writable): Promise<void> {
  let wasDropped = false;
  const connection = server.connect({
    send: (text) => writeBatched(output, `${text}\n`),
    backlogBytes: () => output.writableLength,
    drop() {
      wasDropped = true;
    },
  });
  const tooLong = `A message may have at most ${MAX_MESSAGE_BYTES} bytes. Pass large content as a file.`;
  const lines = new LineSplitter(MAX_MESSAGE_BYTES, {
    onLine(bytes) {
      const text = bytes.toString();
      if (/\S/.test(text)) connection.receive(text);
    },
    onOverflow: () => connection.refuse(new RpcError(CODES.invalidRequest, tooLong)),
  });

  const onInputEnd = (): void => {
    lines.endLine();
    void waitAtMost(LAST_ANSWERS_MS, connection.answered()).then(server.stop);
  };
  input.on("data", (chunk: Buffer) => lines.push(chunk));
  input.on("end", onInputEnd).on("error", onInputEnd);
  output.on("error", () => connection.close());
  connection.closed.addEventListener("abort", () => void server.stop());

  await server.stopped;
  if (wasDropped) throw new TiroError(`The client left more than ${MAX_BACKLOG_BYTES} bytes unread.`);
}

/** The messages of one tick go out in one system call. */
function writeBatched(output: Writable, text: string): void {
  if (!output.writableCorked) {
    output.cork();
    process.nextTick(() => output.uncork());
  }
  output.write(text);
}
