// Cuts a response body into frames. The content decides how, because servers mislabel their answers.
import { createParser, type ParseError } from "eventsource-parser";
import { brokenReply } from "../fault.ts";
import { parseJson } from "../json.ts";
import { ReplyMeter } from "../reply-meter.ts";
import { webPageFault } from "../server-error.ts";
import { DONE } from "../wire.ts";

const LARGEST_FRAME_MB = 16;
const LARGEST_FRAME = LARGEST_FRAME_MB * 1024 * 1024;
const PART_OF_A_REPLY = /"(choices|delta|item|content_block)":/;

interface Framer {
  /** Returns the frames that `text` completes. */
  feed(text: string): unknown[];
  end(): unknown[];
}

export async function* readFrames(body: AsyncIterable<string>): AsyncIterable<unknown> {
  let framer: Framer | undefined;
  const meter = new ReplyMeter();
  for await (const chunk of body) {
    meter.count(chunk.length);
    // This trims a byte-order mark too.
    const text = framer ? chunk : chunk.trimStart();
    if (text === "") continue;
    framer ??= /^[{[<]/.test(text) ? documentFramer() : eventFramer();
    yield* framer.feed(text);
  }
  yield* framer?.end() ?? [];
}

function eventFramer(): Framer {
  const frames: unknown[] = [];
  const parser = createParser({
    maxBufferSize: LARGEST_FRAME,
    onEvent({ event, data }) {
      const frame = data.trim() === "[DONE]" ? DONE : (parseJson(data) ?? data);
      frames.push(event === "error" ? { error: frame } : frame);
    },
    onError({ type, field, value = "", line = "" }: ParseError) {
      if (type === "max-buffer-size-exceeded") throw oversized();
      // Some llama.cpp releases send `error:` in place of `data:`.
      if (field === "error") frames.push({ error: parseJson(value) ?? value });
      // An event whose `data:` is damaged must not pass for a field of the server's own.
      else if (PART_OF_A_REPLY.test(line)) frames.push(line);
    },
  });
  function feed(text: string): unknown[] {
    parser.feed(text);
    return frames.splice(0);
  }
  // The last event may lack its blank line.
  return { feed, end: () => feed("\n\n") };
}

function documentFramer(): Framer {
  let document = "";
  return {
    feed(text) {
      document += text;
      if (document.length > LARGEST_FRAME) throw oversized();
      return [];
    },
    end() {
      if (document.startsWith("<")) throw webPageFault(document);
      const json = parseJson(document);
      if (json === undefined) throw brokenReply("got an answer that is not valid JSON", document);
      return [...[json].flat(), DONE];
    },
  };
}

function oversized(): Error {
  return brokenReply(`got an event of more than ${LARGEST_FRAME_MB} MB`);
}
