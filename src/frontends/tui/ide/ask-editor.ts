// Asks Codex's editor extension what is open. Each message is JSON, behind its length in four bytes.
import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";

const TIME_LIMIT_MS = 5000;
const MAX_ANSWER_MIB = 8;
const LENGTH_BYTES = 4;
const WRITABLE_BY_OTHERS = 0o022;

const Position = v.object({ line: v.number() });
const EditorState = v.object({
  activeFile: v.nullish(
    v.object({
      path: v.string(),
      selection: v.nullish(v.object({ start: Position, end: Position })),
      activeSelectionContent: v.nullish(v.string()),
    }),
  ),
  openTabs: v.nullish(v.array(v.object({ path: v.string() })), []),
});
const Response = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ type: v.literal("response"), requestId: v.string(), result: v.optional(v.unknown()) }),
);

export type EditorState = v.InferOutput<typeof EditorState>;

export async function askEditor(path: string, workspaceRoot: string): Promise<EditorState> {
  checkIsOwn(path);
  const requestId = randomUUID();
  const request = { type: "request", requestId, sourceClientId: "tiro", version: 0, method: "ide-context" };
  const socket = connect({ path, signal: AbortSignal.timeout(TIME_LIMIT_MS) });
  try {
    socket.write(framed({ ...request, params: { workspaceRoot } }));
    for await (const text of messagesOf(socket)) {
      const { success, output: response } = v.safeParse(Response, text);
      if (!success || response.requestId !== requestId) continue;
      const result = v.safeParse(v.object({ ideContext: EditorState }), response.result);
      if (result.success) return result.output.ideContext;
      throw new TiroError("it has no window for this folder");
    }
    throw new TiroError("it hung up");
  } finally {
    socket.destroy();
  }
}

/** Whoever answers there can put text into the prompt. */
function checkIsOwn(path: string): void {
  const socket = statSync(path, { throwIfNoEntry: false });
  if (!socket) throw new TiroError(`there is no ${path}`);
  const folder = statSync(dirname(path));
  if ([socket, folder].some(({ uid }) => uid !== process.getuid?.()) || folder.mode & WRITABLE_BY_OTHERS)
    throw new TiroError(`${path} is not yours alone`);
}

function framed(message: object): Buffer {
  const body = Buffer.from(JSON.stringify(message));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(body.length);
  return Buffer.concat([length, body]);
}

async function* messagesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let unread = Buffer.alloc(0);
  for await (const chunk of chunks) {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + unread.readUInt32LE();
      if (end > MAX_ANSWER_MIB * 2 ** 20) throw new TiroError(`its answer is over ${MAX_ANSWER_MIB} MiB`);
      if (unread.length < end) break;
      yield unread.toString("utf8", LENGTH_BYTES, end);
      unread = unread.subarray(end);
    }
  }
}
